"""Signs that a file was not read as its writer meant it. The metrics that they spoil get no number."""

from mtp_core.base.wording import printable
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.scorers import Scorer

_TIME_SCALE = 100
_LONGEST_WINDOW = 60_000_000
"""A recogniser may give one word of a short clip its whole window, which is 30 s in Whisper."""


def may_be_misread(pair: Pair) -> bool:
    return bool(pair.reference.findings or pair.hypothesis.findings) or has_other_time_scale(pair)


def why_spoiled(scorer: Scorer, pairs: list[Pair]) -> str | None:
    for pair in pairs:
        for side in pair.reference, pair.hypothesis:
            reads_times = scorer.reads_times or (scorer.reads_reference_times and side is pair.reference)
            is_spoiled_by = {
                "speech-rate": reads_times,
                "repeated-text": scorer.reads_words,
                # Labels that were read as words are missing as speakers.
                "label-in-speech": scorer.reads_words or (scorer.reads_speakers and side.lacks_speakers),
            }
            for notice in side.findings:
                if is_spoiled_by.get(notice.rule):
                    return f"{printable(side.path or '')} seems misread: {notice.message.partition(';')[0]}"
        if scorer.reads_times and has_other_time_scale(pair):
            return f"the two sides of {describe_recordings([pair.recording])} seem to count time in different units"
    return None


def has_other_time_scale(pair: Pair) -> bool:
    if pair.lacks_times or pair.reference.is_silent or pair.hypothesis.is_silent:
        return False
    if pair.has_other_time_unit:
        return True
    reference, hypothesis = pair.reference.speech, pair.hypothesis.speech
    said, heard = (int(side.end.max() - side.start.min()) for side in (reference, hypothesis))
    if pair.regions is not None:
        said = max(said, int(reference.end.max()))  # With a UEM, the reference may be an excerpt.
    if heard >= _TIME_SCALE * said > 0:
        return heard > _LONGEST_WINDOW
    # A hypothesis is also short when the system stopped early, but then it has few segments too.
    return said >= _TIME_SCALE * heard > 0 and 2 * len(hypothesis.start) > len(reference.start) > 1
