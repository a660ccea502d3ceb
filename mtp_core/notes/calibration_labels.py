"""Reading people's labels from JSON Lines, or from reviews of notes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

from mtp_core.base.errors import DataError, UsageError
from mtp_core.base.files import PathLike
from mtp_core.base.json_values import JsonObject
from mtp_core.base.options import option
from mtp_core.base.wording import listing, printable, quote
from mtp_core.notes.answers import Review, read_reviews, votes_of
from mtp_core.notes.evidence import Passage
from mtp_core.notes.rows import ACTIONS
from mtp_core.results.reviews import kind_of_review
from mtp_core.transcripts.text_files import read_json_lines
from mtp_core.transcripts.times import Damage
from mtp_models.dicts.notes_result import Quote
from mtp_models.dicts.notes_review import DrawableRow

_LABELS = ("faithful", "label", "labels", "ratings", "rating", "human_score", "score", "errors.hallucination")
_YES_AND_NO = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True, kw_only=True)
class Labelled:
    id: str
    source: str
    text: str
    ratings: list[float]
    """One for each rater. Yes is 1, and no is 0."""
    reference: str | None


def read_labels(paths: Sequence[PathLike], label: str | None, encoding: str | None) -> list[Labelled]:
    if paths and all(map(kind_of_review, paths)):
        if label:
            raise UsageError(f"the labels of a review are its answers, so it takes no {option('label')}")
        return _answered_rows(read_reviews(paths))
    if len(paths) != 1:
        raise UsageError("give one file of labels, or only reviews of notes")
    seen: set[str] = set()

    def read(line: int, row: JsonObject) -> list[Labelled]:
        found = list(_labelled(row, str(row.get("id", row.get("meeting", line))), label))
        for labelled in found:
            if labelled.id in seen:
                raise Damage(f"the id {quote(labelled.id)} is used above")
            seen.add(labelled.id)
        return found

    return list(chain.from_iterable(read_json_lines(paths[0], "labels", read, encoding)))


def _answered_rows(reviews: list[Review]) -> list[Labelled]:
    """The generated rows. An answer about a row of the reference says nothing of the transcript."""
    votes, found = votes_of(reviews), {}
    for review in reviews:
        sources = {meeting["id"]: _as_lines(meeting["passages"]) for meeting in review.value["meetings"]}
        for id_ in review.answers:
            row, ratings = review.rows[id_], list(map(float, votes[id_]))
            if row["meeting"] not in sources:
                raise DataError(f"{printable(review.path or '')}: there is no meeting {quote(row['meeting'])}")
            if row["notes"] is None:
                source = sources[row["meeting"]]
                found[id_] = Labelled(id=id_, source=source, text=_as_claim(row), ratings=ratings, reference=None)
    if not found:
        raise DataError(f"{printable(reviews[0].path or '')}: no row of the notes has an answer yet")
    return list(found.values())


def _as_lines(passages: list[Quote]) -> str:
    return "\n".join(" ".join(str(Passage(said["id"], said["speaker"], said["text"])).split()) for said in passages)


def _as_claim(row: DrawableRow) -> str:
    """An answer is about the owner and the date too."""
    text, owner, due = row["text"].rstrip("."), row["owner"], row["due"]
    if row["section"] == ACTIONS and (owner or due):
        task = text[0].lower() + text[1:] if text[1:2].islower() else text
        by = f" by {due.removeprefix('by ').removeprefix('By ')}" if due else ""
        return f"{owner or 'Someone'} will {task}{by}."
    return f"{owner} {text}." if owner and owner.casefold() not in text.casefold() else row["text"]


def _labelled(row: JsonObject, id_: str, label: str | None) -> Iterator[Labelled]:
    if isinstance(summaries := row.get("summaries"), list) and all(isinstance(summary, dict) for summary in summaries):
        shared = {key: row.get(key) for key in ("source", "transcript", "reference")}
        for index, summary in enumerate(summaries):
            yield from _labelled(shared | summary, f"{id_}/{summary.get('system', index)}", label)
        return
    source, text = _text(row, "source", "transcript"), _text(row, "claim", "text", "summary")
    reference = row.get("reference")
    if not isinstance(reference, str):
        reference = None
    yield Labelled(id=id_, source=source, text=text, ratings=_ratings(row, label), reference=reference)


def _ratings(row: JsonObject, label: str | None) -> list[float]:
    candidates = [label] if label else list(_LABELS)
    present = [name for name in candidates if _at(row, name) is not None]
    if not present:
        raise Damage(f"the label {listing(candidates[:4], 'or')} is missing; {option('label')} names another")
    name = present[0]
    values = _at(row, name)
    if not isinstance(values, list):
        values = [values]
    ratings = [_rating(value) for value in values if value is not None]
    if not ratings:
        raise Damage(f"{quote(name)} holds no rating")
    if name.startswith("errors."):
        # Here, yes means that the text is at fault.
        return [1 - rating for rating in ratings]
    return ratings


def _text(row: JsonObject, *keys: str) -> str:
    value = next((row[key] for key in keys if row.get(key) is not None), None)
    if not isinstance(value, str) or not value.strip():
        raise Damage(f"{listing(keys, 'or')} must hold text")
    return value


def _at(value: Any, dotted: str) -> Any:
    for key in dotted.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def _rating(value: Any) -> float:
    if isinstance(value, str):
        value = _YES_AND_NO.get(value.strip().lower(), value)
    if not isinstance(value, int | float) or not -math.inf < value < 1e9:
        raise Damage(f"a label is true, false or a number, not {quote(value)}")
    return float(value)
