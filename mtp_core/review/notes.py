"""A review of notes: all the rows of a result, of which the first in a random order are asked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import cast

from mtp_core.base.errors import DataError
from mtp_core.base.findings import Finding
from mtp_core.base.version import __version__
from mtp_core.base.wording import printable
from mtp_core.metrics.survey import in_drawn_order
from mtp_core.notes.answers import Review, Row, agreed, rows_of, votes_of
from mtp_core.notes.api import meetings_again
from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.row_checks import Meeting
from mtp_core.notes.rows import Note
from mtp_core.results.kinds import NOTES, NOTES_COMPARISON
from mtp_core.results.recipes import files_behind, files_read, locate_inputs
from mtp_core.results.saved import Saved, read_saved
from mtp_core.validation.documents import DocumentSource
from mtp_models.dicts.notes_result import NotesRecipe
from mtp_models.dicts.notes_review import DrawableRow, NotedMeeting, NotedRow, NotesReview, SampledRow

_MOST_LIKELY = 3


def notes_review(result: DocumentSource, earlier: Sequence[Review], seed: int | None) -> tuple[NotesReview, list[Path]]:
    """With no items yet, and the files that it quotes. It takes over the answers on which the earlier reviews agree."""
    saved = read_saved(result, [NOTES, NOTES_COMPARISON], "reviewed")
    systems = meetings_again(_recipes(saved))
    by_system = {name: rows_of(meetings) for name, meetings in systems.items()}
    settled = agreed(votes_of(earlier))
    answers = {id_: answer for review in earlier for id_, answer in review.answers.items() if id_ in settled}
    evidence = {meeting.id: meeting.evidence for meeting in next(iter(systems.values()))}
    found = {(item["meeting"], item["text"]): item["evidence"] for system in saved.systems for item in system["items"]}
    rows: dict[str, DrawableRow] = {}
    for place, (name, of_system) in enumerate(by_system.items()):
        for row in of_system:
            if row.id not in rows:
                likely = _likely(row.note, evidence[row.meeting], found.get((row.meeting, row.note.text), ()))
                rows[row.id] = _drawable(row, name, place, likely, answers.get(row.id))
    if not rows:
        raise DataError("the notes have no rows to review")
    findings = []
    if seed is None:
        # The same seed keeps the unchanged rows of the earlier sample in this one.
        seed = earlier[0].value["seed"] if earlier else 0
        if any(_is_mended(review, name, of_system) for review in earlier for name, of_system in by_system.items()):
            seed += 1
            message = "the sampled rows changed far more often than the others, so this is a new sample"
            findings.append(Finding(rule="mended-sample", message=message).to_dict())
    names = {review.value.get("reviewer") for review in earlier}
    review: NotesReview = {
        "kind": "mtp.notes_review.v1",
        "mtp_version": __version__,
        "seed": seed,
        "reviewer": names.pop() if len(names) == 1 else None,
        "items": [],
        "findings": findings,
        "rows": list(rows.values()),
        "meetings": [_noted(of_meeting) for of_meeting in zip(*systems.values(), strict=True)],
    }
    return review, list(files_behind(saved.value, saved.file) if saved.file else map(Path, files_read(saved.value)))


def notes_items(review: NotesReview, count: int) -> list[SampledRow]:
    """The first rows in the drawn order, and all that are items already. A row hands its answer over to its item."""
    rows, items = {row["id"]: row for row in review["rows"]}, {item["id"]: item for item in review["items"]}
    if len(items.keys() & rows.keys()) < len(review["items"]):
        raise DataError("an item of the review is there twice, or is none of its rows, so its answer would be lost")
    drawn = []
    for place, id_ in enumerate(in_drawn_order(rows, review["seed"])):
        if id_ in items:
            drawn.append(items[id_])
        elif place < count:
            answer = rows[id_].pop("answer", None)
            drawn.append(cast(SampledRow, {**rows[id_], "answer": answer}))
    return drawn


def size_to_take_over(review: NotesReview, earlier: Sequence[Review]) -> int:
    """A review of every row stays one."""
    values = [one.value for one in earlier]
    if any(len(value["items"]) == len(value["rows"]) for value in values):
        return len(review["rows"])
    return max((len(value["items"]) for value in values), default=0)


def _recipes(saved: Saved) -> Mapping[str, NotesRecipe]:
    recipes = {}
    for system in saved.systems:
        if not system.get("recipe"):
            raise DataError("the result does not record its input files; make it again, from files")
        located = locate_inputs(system["recipe"], saved.folder, None)
        # A review that the result rests on may have gained answers since.
        reviews = {str(located.files[name]) for name in system["recipe"].get("reviews", ())}
        reviews |= set(system["recipe"].get("reviews", ()))
        for name, change in located.changed_files():
            if name not in reviews:
                raise DataError(f"{printable(name)} {change}; run `mtp notes` again, and review that result")
        recipes[system["name"]] = located.recipe
    return recipes


def _is_mended(review: Review, system: str, rows: list[Row]) -> bool:
    now = {row.id for row in rows}
    earlier = review.earlier_rows(system, now)
    kinds = ([row["id"] for row in earlier if (row["notes"] is None) == is_generated] for is_generated in (True, False))
    return any(review.mended(ids, now) for ids in kinds)


def _likely(note: Note, evidence: IndexedTranscript, found: Sequence[str]) -> list[int]:
    """What the checker went by, filled up with what shares the row's words."""
    places = [index for id_ in found for index in evidence.index_of.get(id_, ())]
    if len(places) < _MOST_LIKELY:
        places += [evidence.said[clause].passage for clause, _ in evidence.search(evidence.reader.terms(note.text))]
    return list(dict.fromkeys(places))[:_MOST_LIKELY]


def _drawable(row: Row, system: str, place: int, likely: list[int], answer: str | None) -> DrawableRow:
    members = {"id": row.id, "meeting": row.meeting, "system": system, **_wording(row.note)}
    members |= {"notes": place if row.is_of_reference else None, "likely": likely}
    return cast(DrawableRow, members | ({"answer": answer} if answer else {}))


def _wording(note: Note) -> NotedRow:
    return {"section": note.section, "text": note.text, "owner": note.owner, "due": note.due}


def _noted(of_systems: Sequence[Meeting]) -> NotedMeeting:
    evidence = of_systems[0].evidence
    return {
        "id": of_systems[0].id,
        "passages": [
            {"id": passage.id, "speaker": passage.speaker, "start_s": evidence.starts_s.get(n), "text": passage.text}
            for n, passage in enumerate(evidence.passages)
        ],
        "notes": [list(map(_wording, meeting.generated.rows)) for meeting in of_systems if meeting.reference_rows],
    }
