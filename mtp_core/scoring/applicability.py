"""Which metrics the inputs support, which a misread file spoils, and the warnings that go with the numbers."""

import re
from collections.abc import Callable, Collection, Iterator

from mtp_core.base.findings import Finding
from mtp_core.base.options import option
from mtp_core.base.wording import listing, printable, suggestion
from mtp_core.metrics.language import UNSPACED
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import describe_recordings
from mtp_core.scoring.scorers import SCORERS, Scorer
from mtp_core.scoring.settings import ScoreSettings

MOST_SPEAKERS = 5_000
"""On one side of a recording. A bad product may open a new speaker for each segment, and must get its bad rate."""
MOST_SPEAKER_PAIRS = 4_000_000
"""The speakers of one side times those of the other, since each is compared with each."""
_ANONYMOUS = re.compile(r"(?:(?:speaker|spk|spkr|ch|s)[\s_-]*)?(?:\d+|[a-z])", re.IGNORECASE)

_TIME_SCALE = 100
_LONGEST_WINDOW = 60_000_000
"""A recogniser may give one word of a short clip its whole window, which is 30 s in Whisper."""


def why_impossible(metric_id: str, pairs: list[Pair]) -> str | None:
    scorer = SCORERS[metric_id]
    references = [pair.reference for pair in pairs]
    sides = references + [pair.hypothesis for pair in pairs]
    if scorer.reads_words and (file := _first_file(sides, lambda side: side.has_no_place_for_words)):
        return f"{file} has no words"
    if scorer.reads_times and (file := _first_file(sides, lambda side: side.lacks_times)):
        return f"{file} has speech without times"
    if scorer.reads_reference_times and (file := _first_file(references, lambda side: side.lacks_times)):
        return f"{file} has speech without times"
    if scorer.reads_speakers and (file := _first_file(sides, _has_restarted_speakers)):
        return f"the speakers' labels start again in each part of {file}"
    needs_speakers = scorer.reads_speakers or scorer.reads_reference_speakers
    if needs_speakers and (file := _first_file(references, lambda side: side.lacks_speakers)):
        return f"{file} names no speakers"
    if (scorer.reads_speakers or scorer.is_slow) and (crowded := next(filter(_has_too_many_speakers, pairs), None)):
        said, heard = len(crowded.reference.speech.labels), len(crowded.hypothesis.speech.labels)
        return (
            f"{describe_recordings([crowded.recording])} has {said:,} and {heard:,} speakers; "
            f"the limits are {MOST_SPEAKERS:,} a side, and {MOST_SPEAKER_PAIRS:,} pairs"
        )
    return None


def _has_restarted_speakers(side: Side) -> bool:
    return any(finding.rule == "restarted-speakers" for finding in side.findings)


def _has_too_many_speakers(pair: Pair) -> bool:
    said, heard = len(pair.reference.speech.labels), len(pair.hypothesis.speech.labels)
    return max(said, heard) > MOST_SPEAKERS or said * heard > MOST_SPEAKER_PAIRS


def why_left_out(metric_id: str, pairs: list[Pair]) -> str | None:
    """Why the metric is not computed by default."""
    if reason := why_impossible(metric_id, pairs):
        return reason
    scorer = SCORERS[metric_id]
    sides = [side for pair in pairs for side in (pair.reference, pair.hypothesis)]
    if scorer.reads_words and (file := _first_file(sides, lambda side: side.lacks_words)):
        return f"{file} has no words"
    if scorer.reads_speakers and (file := _first_file(sides, lambda side: side.lacks_speakers)):
        return f"{file} names no speakers"
    if metric_id == "sa_wer" and not sides_share_names(pairs):
        return "the two sides do not call their speakers by the same names"
    if scorer.is_slow:
        return "it can be slow, so it is computed only when named"
    return None


def sides_share_names(pairs: list[Pair]) -> bool:
    """Whether at least half of the hypothesis's speakers have a real name that the reference has too."""
    claimed, shared = 0, 0
    for pair in pairs:
        for name in pair.true_names.values():
            claimed += 1
            if name in pair.reference.speech.labels and not _ANONYMOUS.fullmatch(name):
                shared += 1
    return claimed > 0 and 2 * shared >= claimed


def names_nobody(pairs: list[Pair]) -> bool:
    """Whether the hypothesis has speech, but only labels such as `SPEAKER_01` that the reference does not use."""
    if all(pair.hypothesis.is_silent for pair in pairs) or any(map(_has_a_shared_name, pairs)):
        return False
    return all(_ANONYMOUS.fullmatch(name) for pair in pairs for name in pair.true_names.values())


def caveats(pairs: list[Pair], metric_ids: Collection[str], settings: ScoreSettings) -> Iterator[Finding]:
    def warn(rule: str, applies_to: Callable[[Pair], object], message: str) -> Iterator[Finding]:
        if ids := [pair.recording for pair in pairs if applies_to(pair)]:
            yield Finding(rule=rule, message=message.format(describe_recordings(ids)))

    scorers = [SCORERS[metric_id] for metric_id in metric_ids]
    reads_words = any(scorer.reads_words for scorer in scorers)

    yield from warn(
        "missing-hypothesis",
        lambda pair: pair.hypothesis.path is None,
        "the hypothesis lacks {}, so silence is scored there",
    )
    yield from warn(
        "missing-reference",
        lambda pair: pair.reference.path is None,
        "the reference lacks {}, so all is inserted there",
    )
    yield from warn(
        "empty-reference",
        lambda pair: pair.reference.path and pair.reference.is_silent,
        "the reference is silent in {}; errors there count in the pooled rate",
    )
    yield from warn(
        "time-scale",
        has_other_time_scale,
        "in {} one side runs many times as long as the other; check the unit of its times",
    )
    if scorers:
        yield from warn(
            "nist-convention",
            _has_several_channels,
            "the channels of {} are scored together; sclite and md-eval score each channel alone",
        )
    if reads_words:
        yield from warn(
            "no-words",
            lambda pair: pair.reference.lacks_words or pair.hypothesis.lacks_words,
            "one side of {} has turns but no words",
        )
    if any(scorer.reads_speakers for scorer in scorers):
        yield from warn(
            "no-speakers",
            lambda pair: pair.hypothesis.lacks_speakers,
            "the hypothesis names no speakers in {}, and is scored as one speaker",
        )
        yield from warn(
            "no-speakers",
            lambda pair: None in pair.reference.speech.labels and not pair.reference.lacks_speakers,
            "some speech in the reference of {} has no speaker, and counts as one more",
        )
    if "sa_wer" in metric_ids:
        yield from warn(
            "no-shared-names",
            lambda pair: pair.hypothesis.path and not _has_a_shared_name(pair),
            "no name is on both sides in {}, so sa_wer counts every word; give a speaker map, or use cpwer",
        )
    yield from _unknown_names(pairs)
    if reads_words:
        yield from warn(
            "unscored-and-untimed",
            lambda pair: pair.unscored is not None and pair.hypothesis.lacks_times,
            "the hypothesis of {} has no times, so the words that it adds where the STM ignores time are left out",
        )
    if reads_words and settings.unit == "word":
        yield from warn(
            "unspaced-script",
            lambda pair: is_unspaced(pair.reference),
            "the script of {} puts no spaces between words; give " + option("unit", "mixed"),
        )
    if any(scorer.reads_times for scorer in scorers):
        yield from warn(
            "estimated-times",
            lambda pair: pair.has_estimates,
            "some times of {} are estimated, and so are the metrics that use them",
        )
        yield from warn(
            "unknown-offset",
            lambda pair: pair.has_unknown_offset,
            "in {} a file counts from its first speech, so metrics that use times are estimates; give an offset",
        )
    if not all(scorer.reads_words for scorer in scorers):
        yield from warn(
            "outside-uem",
            lambda pair: pair.regions is not None and not len(pair.regions),
            "the UEM scores no time in {}",
        )
        yield from warn(
            "zero-length",
            lambda pair: _has_empty_turns(pair.reference) or _has_empty_turns(pair.hypothesis),
            "turns of zero length in {} are left out of the time metrics",
        )
    if reads_words and settings.region != "all":
        yield Finding(
            rule="uem-and-words", message="the UEM limits only DER, JER and attribution; all words are scored"
        )


def _unknown_names(pairs: list[Pair]) -> Iterator[Finding]:
    """A slip in a speaker map makes every word of that speaker two errors."""
    for pair in pairs:
        if not pair.hypothesis.names or pair.reference.is_silent:
            continue
        known = [label for label in pair.reference.speech.labels if label is not None]
        given = set(pair.hypothesis.names.values()).intersection(pair.true_names.values())
        if unknown := sorted(given.difference(known)):
            advice = suggestion(unknown[0], known, otherwise="`sa_wer` counts their words as errors")
            where = describe_recordings([pair.recording])
            message = f"the speaker map gives {listing(unknown)}, whom the reference of {where} lacks; {advice}"
            yield Finding(rule="unknown-name", message=message)


def _first_file(sides: list[Side], test: Callable[[Side], bool]) -> str | None:
    for side in sides:
        if test(side):
            return printable(side.path or "the transcript")
    return None


def _has_a_shared_name(pair: Pair) -> bool:
    return not set(pair.true_names.values()).isdisjoint(pair.reference.speech.labels)


def _has_several_channels(pair: Pair) -> bool:
    """Only where both sides are NIST's files can its scorers give another number."""
    counts = [len(side.marks.channels) for side in (pair.reference, pair.hypothesis)]
    return min(counts) > 0 and max(counts) > 1


def _has_empty_turns(side: Side) -> bool:
    return bool((side.speech.start == side.speech.end).any())


def is_unspaced(side: Side) -> bool:
    sample = " ".join(side.speech.texts[:20])[:2000]
    return not sample.isascii() and len(re.findall(UNSPACED, sample)) > 3 * (sample.count(" ") + 1)


def may_be_misread(pair: Pair) -> bool:
    return bool(pair.reference.findings or pair.hypothesis.findings) or has_other_time_scale(pair)


def why_spoiled(scorer: Scorer, pairs: list[Pair]) -> str | None:
    for pair in pairs:
        for side in pair.reference, pair.hypothesis:
            reads_times = scorer.reads_times or (scorer.reads_reference_times and side is pair.reference)
            is_spoiled_by = {
                "speech-rate": reads_times,
                "repeated-text": scorer.reads_words,
                "ambiguous-speech": scorer.reads_words and side is pair.hypothesis,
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
    said, heard = (int(side.end.max() - side.start[0]) for side in (reference, hypothesis))
    if pair.regions is not None:
        said = max(said, int(reference.end.max()))  # With a UEM, the reference may be an excerpt.
    if heard >= _TIME_SCALE * said > 0:
        return heard > _LONGEST_WINDOW
    # A hypothesis is also short when the system stopped early, but then it has few segments too.
    return said >= _TIME_SCALE * heard > 0 and 2 * len(hypothesis.start) > len(reference.start) > 1
