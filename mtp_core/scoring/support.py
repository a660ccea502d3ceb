"""Which metrics the inputs can bear, and what the reader of the numbers should know."""

import re
from collections.abc import Callable, Collection, Iterator

from mtp_core.base.notices import Notice
from mtp_core.base.wording import printable
from mtp_core.scoring.pair import Pair, Side
from mtp_core.scoring.pairing import some
from mtp_core.scoring.settings import METRICS, Settings

_ANONYMOUS = re.compile(r"(?:(?:speaker|spk|spkr|ch|s)[\s_-]*)?(?:\d+|[a-z])", re.IGNORECASE)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")


def why_impossible(name: str, pairs: list[Pair]) -> str | None:
    metric = METRICS[name]
    references = [pair.reference for pair in pairs]
    sides = [*references, *(pair.hypothesis for pair in pairs)]
    return (
        (metric.reads_words and _first(sides, lambda side: side.has_no_place_for_words, "has no words"))
        or (metric.reads_times and _first(sides, lambda side: side.lacks_times, "has speech without times"))
        or (metric.reads_speakers and _first(references, lambda side: side.lacks_speakers, "names no speakers"))
        or None
    )


def why_left_out(name: str, pairs: list[Pair]) -> str | None:
    """Why the metric is not among those that are computed unasked."""
    metric = METRICS[name]
    sides = [side for pair in pairs for side in (pair.reference, pair.hypothesis)]
    return (
        why_impossible(name, pairs)
        or (metric.reads_words and _first(sides, lambda side: side.lacks_words, "has no words"))
        or (metric.reads_speakers and _first(sides, lambda side: side.lacks_speakers, "names no speakers"))
        or (
            name == "sa_wer"
            and not _share_names(pairs)
            and "the two sides do not call their speakers by the same names"
        )
        or (metric.is_slow and "it can be slow, so it is computed only when named")
        or None
    )


def caveats(pairs: list[Pair], names: Collection[str], settings: Settings) -> Iterator[Notice]:
    metrics = [METRICS[name] for name in names]
    words, times = any(metric.reads_words for metric in metrics), any(metric.reads_times for metric in metrics)
    speakers, turns = (
        any(metric.reads_speakers for metric in metrics),
        not all(metric.reads_words for metric in metrics),
    )
    checks: list[tuple[str, bool, Callable[[Pair], object], str]] = [
        (
            "missing-hypothesis",
            True,
            lambda p: p.hypothesis.path is None,
            "the hypothesis lacks {}, which is scored as silence",
        ),
        (
            "missing-reference",
            True,
            lambda p: p.reference.path is None,
            "the reference lacks {}, so all is inserted there",
        ),
        (
            "empty-reference",
            True,
            lambda p: p.reference.path and not len(p.reference.speech.start),
            "the reference is silent in {}; errors there count in the pooled rate",
        ),
        (
            "no-words",
            words,
            lambda p: p.reference.lacks_words or p.hypothesis.lacks_words,
            "one side of {} has turns but no words",
        ),
        (
            "no-speakers",
            speakers,
            lambda p: p.hypothesis.lacks_speakers,
            "the hypothesis names no speakers in {}, and is scored as one speaker",
        ),
        (
            "no-speakers",
            speakers,
            lambda p: len(labels := p.reference.speech.labels) > 1 and None in labels,
            "some speech in the reference of {} has no speaker, and counts as one more",
        ),
        (
            "no-shared-names",
            "sa_wer" in names,
            lambda p: p.hypothesis.path and {*p.hypothesis.named_speakers}.isdisjoint(p.reference.named_speakers),
            "no name is on both sides in {}, so sa_wer counts every word; give a speaker map, or use cpwer",
        ),
        (
            "unscored-and-untimed",
            words,
            lambda p: p.unscored is not None and p.hypothesis.lacks_times,
            "the hypothesis of {} has no times, so its words in the time that the STM ignores count as insertions",
        ),
        (
            "unspaced-script",
            words and settings.unit == "word",
            lambda p: _is_unspaced(p.reference),
            "the script of {} puts no spaces between words; give `--unit char`",
        ),
        (
            "estimated-times",
            times,
            lambda p: p.reference.has_estimates or p.hypothesis.has_estimates,
            "some times of {} are estimated, and so are the metrics that use them",
        ),
        (
            "unknown-offset",
            times,
            lambda p: p.has_unknown_offset,
            "in {} a file counts from its first speech, so metrics that use times are estimates; give an offset",
        ),
        ("outside-uem", turns, lambda p: p.regions is not None and not len(p.regions), "the UEM scores no time in {}"),
        (
            "zero-length",
            turns,
            lambda p: any((side.speech.start == side.speech.end).any() for side in (p.reference, p.hypothesis)),
            "turns of zero length in {} are left out of the time metrics",
        ),
    ]
    for rule, applies, is_so, message in checks:
        if applies and (ids := [pair.recording for pair in pairs if is_so(pair)]):
            yield Notice(rule=rule, message=message.format(some(ids)))
    if words and settings.region != "all":
        yield Notice(rule="uem-and-words", message="the UEM limits only DER, JER and attribution; all words are scored")


def _first(sides: list[Side], is_so: Callable[[Side], bool], what: str) -> str | None:
    return next((f"{printable(side.path or '')} {what}" for side in sides if is_so(side)), None)


def _share_names(pairs: list[Pair]) -> bool:
    claimed = [(label, pair) for pair in pairs for label in pair.hypothesis.named_speakers]
    shared = [
        label for label, pair in claimed if label in pair.reference.speech.labels and not _ANONYMOUS.fullmatch(label)
    ]
    return 2 * len(shared) >= len(claimed) > 0


def _is_unspaced(side: Side) -> bool:
    sample = " ".join(side.speech.texts[:20])[:2000]
    return not sample.isascii() and len(_UNSPACED.findall(sample)) > 3 * (sample.count(" ") + 1)
