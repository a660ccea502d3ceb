"""`draw_review`: a new review, or more items of an earlier one."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, permissions_of_files, real_path, write_atomically
from mtp_core.base.options import option
from mtp_core.base.wording import printable
from mtp_core.notes.answers import read_reviews
from mtp_core.results.reviews import kind_of_review, kind_to_review
from mtp_core.review.notes import notes_items, notes_review, size_to_take_over
from mtp_core.review.speech import cover_audio, speech_items, speech_review
from mtp_core.review.storage import ReviewFile, locked_review
from mtp_core.scoring.sampled.clips import clips_of, ends_at_last_word
from mtp_core.transcripts.reading import TranscriptSource
from mtp_models.dicts.notes_review import NotesReview
from mtp_models.dicts.speech_review import SpeechReview

USUAL_SAMPLE = 40


def draw_review(
    sources: Sequence[TranscriptSource | Mapping[str, Any]] | PathLike | Mapping[str, Any],
    *,
    output: PathLike | None = None,
    audio: PathLike | None = None,
    sample: int | None = None,
    seed: int | None = None,
    reviewer: str | None = None,
    encoding: str | None = None,
) -> SpeechReview | NotesReview:
    """Draw a random sample for a person to check.

    Args:
        sources: The transcripts of each system, or the folder of a `run`. Or a result of notes, with any earlier
            reviews whose answers are taken over. Or the path of a review, which keeps its answers and is saved again.
        output: The file that receives the review. One that exists is never replaced.
        audio: The recording, or a folder with a file for each meeting. By default, what the run heard. For a review,
            where its audio is now.
        sample: How many items; 40 by default.
        seed: Decides the sample; 0 by default.
        reviewer: The name that the reviewer gives.
        encoding: The encoding of transcripts that are not Unicode.
    """
    given: list[Any] = [sources] if isinstance(sources, str | os.PathLike | Mapping) else list(sources)
    if not given or (sample is not None and sample < 1):
        raise UsageError("a review needs at least one system, and at least one item")
    if len(given) == 1 and isinstance(given[0], str | os.PathLike) and kind_of_review(given[0]):
        if (output, seed) != (None, None):
            refused = f"{option('output')} nor {option('seed')}"
            raise UsageError(f"{printable(os.fspath(given[0]))} is drawn already, so it takes neither {refused}")
        return _continued(given[0], audio, sample, reviewer)
    review: Any
    if output is not None and os.path.lexists(output):
        raise UsageError(f"{printable(os.fspath(output))} exists; go on with that review, or name another file")
    if any(kinds := list(map(_kind_of_notes, given))):
        if audio:
            raise UsageError(f"a review of notes takes no {option('audio')}")
        review, usual, files = _of_notes(given, kinds, seed)
        sample = sample or max(usual, USUAL_SAMPLE)
    else:
        review, files = speech_review(given, Path(audio) if audio else None, seed or 0, encoding)
        _start_paths_at(real_path(output).parent if output else Path(), review)
    _fill(review, sample, reviewer)
    if output is not None:
        write_atomically(output, json_text(review), permissions_of_files(files))
    return cast(SpeechReview | NotesReview, review)


def _continued(
    path: PathLike, audio: PathLike | None, sample: int | None, reviewer: str | None
) -> SpeechReview | NotesReview:
    with locked_review(path):
        review = ReviewFile(path).read()
        earlier, size = dict(review), len(review["items"])
        if audio:
            if _kind_of_notes(review):
                raise UsageError(f"a review of notes takes no {option('audio')}")
            from mtp_core.review.sounds import find_sounds

            if ends_at_last_word(review) and all(item["answer"] is None for item in review["items"]):
                if size == len(clips_of(review)):  # It may have had fewer clips than were wanted.
                    size = max(size, USUAL_SAMPLE)
                cover_audio(review, Path(audio))
            else:
                find_sounds(review, Path(audio))
            _start_paths_at(real_path(path).parent, review)
        _fill(review, sample or size, reviewer)
        if audio or review != earlier:
            write_atomically(path, json_text(review))
    return cast(SpeechReview | NotesReview, review)


def _fill(review: Any, sample: int | None, reviewer: str | None) -> None:
    review["items"] = (notes_items if _kind_of_notes(review) else speech_items)(review, sample or USUAL_SAMPLE)
    review["reviewer"] = reviewer or review.get("reviewer")


def _kind_of_notes(source: object) -> str | None:
    """The contract of a result or a review of notes."""
    kind = None
    if isinstance(source, Mapping):
        kind = str(source.get("kind")).removeprefix("mtp.").removesuffix(".v1")
    elif isinstance(source, str | os.PathLike):
        kind = kind_to_review(source)
    return kind if kind and kind.startswith("notes_") else None


def _of_notes(sources: list[Any], kinds: list[str | None], seed: int | None) -> tuple[NotesReview, int, list[Path]]:
    """A review with no items, the size of those that it takes over, and the files that it quotes."""
    results = [source for source, kind in zip(sources, kinds, strict=True) if kind != "notes_review"]
    if len(results) != 1:
        raise UsageError("give one result of `mtp notes`, which may compare several systems, and any earlier reviews")
    earlier = read_reviews([source for source in sources if source is not results[0]])
    review, files = notes_review(results[0], earlier, seed)
    return review, size_to_take_over(review, earlier), files


def _start_paths_at(folder: Path, review: SpeechReview) -> None:
    """A review is passed on, so it names no file by its absolute path."""
    for meeting in review["meetings"]:
        if meeting["audio"]:
            meeting["audio"] = Path(os.path.relpath(real_path(meeting["audio"]), folder)).as_posix()
    for finding in review.get("findings", ()):
        if finding["path"]:
            finding["path"] = Path(finding["path"]).name
