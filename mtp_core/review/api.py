"""`draw_review`: a new review, or more items of an earlier one."""

import os
from collections.abc import Sequence
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, real_path, write_atomically
from mtp_core.base.options import option
from mtp_core.base.wording import printable
from mtp_core.results.reviews import kind_of_review
from mtp_core.review.speech import speech_items, speech_review
from mtp_core.transcripts.reading import TranscriptSource, transcript_or_prose
from mtp_core.validation.validator import valid_value
from mtp_models.dicts.speech_review import SpeechReview

USUAL_SAMPLE = 40


def draw_review(
    sources: Sequence[TranscriptSource] | PathLike,
    *,
    output: PathLike | None = None,
    audio: PathLike | None = None,
    sample: int | None = None,
    seed: int | None = None,
    reviewer: str | None = None,
    encoding: str | None = None,
) -> SpeechReview:
    """Draw a random sample for a person to check.

    Args:
        sources: The transcripts of each system; or the path of a review, which keeps its answers and is saved again.
        output: The file that receives the review. One that exists is never replaced.
        audio: The recording, or a folder with a file for each meeting.
        sample: How many items; 40 by default.
        seed: Decides the sample; 0 by default.
        reviewer: The name that the reviewer gives.
        encoding: The encoding of transcripts that are not Unicode.
    """
    sources = [sources] if isinstance(sources, str | os.PathLike) else list(sources)
    if not sources or (sample is not None and sample < 1):
        raise UsageError("a review needs at least one system, and at least one item")
    if len(sources) == 1 and isinstance(sources[0], str | os.PathLike) and kind_of_review(sources[0]):
        if (output, audio, seed) != (None, None, None):
            refused = f"{option('output')}, {option('audio')} nor {option('seed')}"
            raise UsageError(f"{printable(os.fspath(sources[0]))} is drawn already, so it takes neither {refused}")
        output = sources[0]
        review: SpeechReview = valid_value(output, "speech_review")
        earlier = dict(review)
    else:
        if output is not None and os.path.lexists(output):
            raise UsageError(f"{printable(os.fspath(output))} exists; go on with that review, or name another file")
        transcripts = [transcript_or_prose(source, encoding) for source in sources]
        review = speech_review(transcripts, Path(audio) if audio else None, seed or 0)
        _start_paths_at(real_path(output).parent if output else Path(), review)
        earlier = {}
    review["items"] = speech_items(review, sample or len(review["items"]) or USUAL_SAMPLE)
    review["reviewer"] = reviewer or review.get("reviewer")
    if output is not None and review != earlier:
        write_atomically(output, json_text(review))
    return review


def _start_paths_at(folder: Path, review: SpeechReview) -> None:
    """A review is passed on, so it names no file by its absolute path."""
    for meeting in review["meetings"]:
        if meeting["audio"]:
            meeting["audio"] = Path(os.path.relpath(real_path(meeting["audio"]), folder)).as_posix()
    for finding in review.get("findings", ()):
        if finding["path"]:
            finding["path"] = Path(finding["path"]).name
