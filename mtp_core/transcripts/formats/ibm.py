"""IBM Watson Speech to Text: a response, a list of streamed responses, or a job."""

from typing import Any

from mtp_core.base.wording import quote
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.failed_jobs import report_stop
from mtp_core.transcripts.json_rows import Row, has_any, roots
from mtp_core.transcripts.recognition import (
    Phrase,
    Token,
    add_phrases,
    best_alternative,
    final_results,
    runs,
    timed_word,
)
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage, read_number

# It marks a filler that was not transcribed. Left in, it would be scored as the word "hesitation".
_HESITATION = "%HESITATION"


def detect(source: Source) -> bool:
    return _is_response(source.json) or _is_response(source.members.get("results"))


def _is_response(value: Any) -> bool:
    if has_any(value, "result_index") and has_any(value, "results"):
        return True
    is_marked = has_any(value, "results/final", "results/alternatives/timestamps")
    return is_marked and has_any(value, "results/alternatives/transcript")


def read(draft: Draft) -> None:
    responses = roots(draft)
    if _is_response(draft.source.members.get("results")):
        responses = responses[0].rows("results")
    for response in responses:
        if response.path and (cause := response.get("error")):
            report_stop(response, cause)
    if not any(response.get("results") is not None for response in responses):
        raise Damage("`results` is missing")
    speakers = _speakers_by_start(responses)
    results = [result for response in responses for result in response.rows("results")]
    phrases = []
    for result in final_results(results, lambda result: result.get("final") is not False):
        with draft.at(result.path):
            phrases += _phrases(result, speakers)
    add_phrases(draft, phrases)


def _speakers_by_start(responses: list[Row]) -> dict[int, str | None]:
    """A later label for the same word corrects the earlier label."""
    speakers = {}
    for response in responses:
        for label in response.rows("speaker_labels"):
            with label.draft.at(label.path):
                speakers[label.time("from")] = label.label("speaker")
    return speakers


def _phrases(result: Row, speakers: dict[int, str | None]) -> list[Phrase]:
    """One phrase, or one for each speaker in turn if the speaker changes inside the result."""
    best = best_alternative(result)
    text = best.text("transcript").replace(_HESITATION, "")
    stamps = best.get("timestamps") or []
    if not isinstance(stamps, list):
        raise Damage(f"`timestamps` must be a list, not {quote(stamps)}")
    words = [_word(stamp, speakers) for stamp in stamps]
    phrases = runs([Token(word) for word in words if word.text not in ("", _HESITATION)], result.path)
    if not phrases:
        return [Phrase(result.path, None, None, None, text)]
    if len(phrases) == 1:
        return [phrases[0]._replace(text=text)]
    return phrases


def _word(stamp: Any, speakers: dict[int, str | None]) -> Word:
    if not isinstance(stamp, list) or len(stamp) != 3 or not isinstance(stamp[0], str):
        raise Damage(f"{quote(stamp)} is not a word with its start and end")
    start, end = read_number(stamp[1]), read_number(stamp[2])
    return timed_word(stamp[0], start, end, speakers.get(start))
