"""Compares a product's transcript with the true turns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from mtp_core.adversarial.outputs import Output, TranscribedSpan
from mtp_core.adversarial.scenario import Invariant, ScriptedTurn, Truth
from mtp_core.notes.terms import stem

MOST_OF = 0.8
"""The share of a time that counts as most of it."""
SLACK_MS = 500
"""How far a boundary may be off."""

# What captions write for sound that is not speech: `[Music]`, `(applause)`, `♪`.
_SOUND_TAGS = re.compile(r"(?:\[[^\]]{0,30}\]|\([^)]{0,30}\)|<[^>]{0,30}>|\*[^*]{0,30}\*|[♪♫\s.])+")
_MIN_CORE_MS = 100
_MIN_WORD_SHARE = 0.6


def speech_in(output: Output) -> list[TranscribedSpan]:
    return [span for span in output.spans if not _SOUND_TAGS.fullmatch(span.text)]


def covered_ms(spans: Iterable[TranscribedSpan], start_ms: float, end_ms: float) -> float:
    """How much of that time any of the spans covers."""
    covered, reached = 0.0, start_ms
    for span in sorted(spans, key=lambda span: span.start_ms):
        since, until = max(span.start_ms, reached), min(span.end_ms, end_ms)
        if until > since:
            covered, reached = covered + until - since, until
    return covered


def share_covered(spans: Sequence[TranscribedSpan], turns: Sequence[ScriptedTurn]) -> float:
    """The share of the turns' time that the spans cover. Each turn's edges are ignored, as a boundary may be off."""
    cores = []
    for turn in turns:
        edge = min(SLACK_MS, (turn.end_ms - turn.start_ms - _MIN_CORE_MS) / 2)
        cores.append((turn.start_ms + edge, turn.end_ms - edge))
    return sum(covered_ms(spans, start, end) for start, end in cores) / sum(end - start for start, end in cores)


def label_shares(output: Output, turns: Sequence[ScriptedTurn]) -> Counter[str | None]:
    """For each of the product's labels, the share of these turns' time that it has."""
    by_label: dict[str | None, list[TranscribedSpan]] = {}
    for span in speech_in(output):
        by_label.setdefault(span.speaker, []).append(span)
    shares = {label: share_covered(spans, turns) for label, spans in by_label.items()}
    return Counter({label: share for label, share in shares.items() if share})


def main_label(output: Output, turns: Sequence[ScriptedTurn]) -> tuple[str | None, float]:
    """The label that has the most of these turns' time, and its share."""
    shares = label_shares(output, turns)
    if not shares:
        return None, 0
    return shares.most_common(1)[0]


def turns_of(truth: Truth, speaker: str) -> list[ScriptedTurn]:
    return [turn for turn in truth.turns if turn.speaker == speaker]


def stems(text: str) -> set[str]:
    return {stem(word) for word in re.findall(r"[^\W_]+", text.casefold())}


def _speech_is_missed(truth: Truth, output: Output) -> Iterator[str]:
    if (share := share_covered(speech_in(output), truth.turns)) < MOST_OF:
        yield f"only {share:.0%} of the speech time is in the transcript"


def _turns_are_scattered(truth: Truth, output: Output) -> Iterator[str]:
    for person in truth.people:
        if person.role == "owner":  # The owner of a borrowed laptop never speaks.
            continue
        label, share = main_label(output, turns_of(truth, person.id))
        if share < MOST_OF or (label is None and person.role != "borrower"):
            labelled_share = share if label else 0
            yield f"no label has more than {labelled_share:.0%} of the time of `{person.id}`"


def _words_differ(truth: Truth, output: Output) -> Iterator[str]:
    """Times alone would pass a transcript of another meeting."""
    found = total = 0
    for turn in truth.turns:
        near = [span.text for span in output.spans if span.start_ms < turn.end_ms and span.end_ms > turn.start_ms]
        spoken = stems(turn.text)
        found += len(spoken & stems(" ".join(near)))
        total += len(spoken)
    if found < _MIN_WORD_SHARE * total:
        yield f"only {found / total:.0%} of the words are in the transcript at their time"


WORDS_ARE_HEARD = Invariant("words-are-heard", "60 % of the words or more are there, at their time.", _words_differ)
SPEECH_IS_FOUND = Invariant(
    "speech-is-found", "80 % of the speech time or more is in the transcript.", _speech_is_missed
)
ONE_LABEL_EACH = Invariant(
    "one-label-each", "80 % or more of each person's speech is under one label.", _turns_are_scattered
)
