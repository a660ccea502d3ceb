"""Laying a product's transcript over the true turns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mtp_core.adversarial.outputs import Heard, Output
from mtp_core.adversarial.scenario import Invariant, Truth, Turn
from mtp_core.notes.terms import stem

MOST_OF = 0.8
SLACK_MS = 500
"""How far a boundary may be off."""

# What captions write for sound that is no speech: `[Music]`, `(applause)`, `♪`.
_SOUND_TAGS = re.compile(r"(?:\[[^\]]{0,30}\]|\([^)]{0,30}\)|<[^>]{0,30}>|\*[^*]{0,30}\*|[♪♫\s.])+")
_CORE_MS = 100
_MOST_WORDS = 0.6


def speech_in(output: Output) -> list[Heard]:
    return [span for span in output.heard if not _SOUND_TAGS.fullmatch(span.text)]


def covered_ms(spans: Iterable[Heard], start_ms: float, end_ms: float) -> float:
    """How much of that time any of the spans covers."""
    covered, reached = 0.0, start_ms
    for span in sorted(spans, key=lambda own: own.start_ms):
        until = min(span.end_ms, end_ms)
        if until > (since := max(span.start_ms, reached)):
            covered, reached = covered + until - since, until
    return covered


def share_covered(spans: Sequence[Heard], times: Sequence[Turn]) -> float:
    """Of the times less their edges, where a boundary may be off."""
    edges = [min(SLACK_MS, (own.end_ms - own.start_ms - _CORE_MS) / 2) for own in times]
    cores = [(own.start_ms + edge, own.end_ms - edge) for own, edge in zip(times, edges, strict=True)]
    return sum(covered_ms(spans, *core) for core in cores) / sum(end - start for start, end in cores)


def label_shares(output: Output, turns: Sequence[Turn]) -> Counter[str | None]:
    """For each of the product's labels, the share of these turns' time that it has."""
    by_label: dict[str | None, list[Heard]] = {}
    for span in speech_in(output):
        by_label.setdefault(span.speaker, []).append(span)
    shares = {label: share_covered(spans, turns) for label, spans in by_label.items()}
    return Counter({label: share for label, share in shares.items() if share})


def main_label(output: Output, turns: Sequence[Turn]) -> tuple[str | None, float]:
    return next(iter(label_shares(output, turns).most_common(1)), (None, 0))


def turns_of(truth: Truth, speaker: str) -> list[Turn]:
    return [turn for turn in truth.turns if turn.speaker == speaker]


def stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W_]+", text.casefold())}


def _speech_is_missed(truth: Truth, output: Output) -> Iterator[str]:
    if (share := share_covered(speech_in(output), truth.turns)) < MOST_OF:
        yield f"only {share:.0%} of the speech time is in the transcript"


def _turns_are_scattered(truth: Truth, output: Output) -> Iterator[str]:
    for person in (person for person in truth.people if person.role != "owner"):
        label, share = main_label(output, turns_of(truth, person.id))
        if share < MOST_OF or (label is None and person.role != "borrower"):
            yield f"no label has more than {share if label else 0:.0%} of the time of `{person.id}`"


def _words_are_others(truth: Truth, output: Output) -> Iterator[str]:
    """Times alone would pass a transcript of another meeting."""
    found = total = 0
    for turn in truth.turns:
        near = [span.text for span in output.heard if span.start_ms < turn.end_ms and span.end_ms > turn.start_ms]
        found, total = found + len(stems(turn.text) & stems(" ".join(near))), total + len(stems(turn.text))
    if found < _MOST_WORDS * total:
        yield f"only {found / total:.0%} of the words are in the transcript at their time"


WORDS_ARE_HEARD = Invariant("words-are-heard", "60 % of the words or more are there, at their time.", _words_are_others)
SPEECH_IS_FOUND = Invariant(
    "speech-is-found", "80 % of the speech time or more is in the transcript.", _speech_is_missed
)
ONE_LABEL_EACH = Invariant(
    "one-label-each", "80 % or more of each person's speech is under one label.", _turns_are_scattered
)
