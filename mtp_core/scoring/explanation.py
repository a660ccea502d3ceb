"""Where the word errors are: the alignment, the commonest confusions, each speaker's errors, and wrong stretches."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

from mtp_core.metrics.tokens import Tokens
from mtp_core.metrics.word_classes import is_placeholder
from mtp_core.scoring.errors import classes
from mtp_core.scoring.errors.stretches import stretches_of
from mtp_core.scoring.errors.written_errors import Spellings, written_errors
from mtp_core.scoring.recording import Recording
from mtp_models.dicts.score_result import Explanation, PooledSpeaker, SpeakerErrors, Stretch

_KINDS = {"substitute": "substitutions", "delete": "deletions", "insert": "insertions"}
_MOST_CONFUSIONS = 20
_LINE_WIDTH = 100


@dataclass(frozen=True)
class WordErrorDetails:
    alignments: dict[str, str] = field(default_factory=dict)
    confusions: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    """By the word that was said and the word that was heard."""
    tallies: Counter[tuple[str, str | None, str]] = field(default_factory=Counter)
    """By recording, reference speaker and what is counted."""
    examples: dict[str, Spellings] = field(default_factory=lambda: defaultdict(Spellings))
    """The errors as they were written, by class of word."""
    stretches: list[Stretch] = field(default_factory=list)


def explain(recording: Recording) -> WordErrorDetails:
    details = _normalized_errors(recording.pair.recording, *recording.wer_tokens)
    closest = recording.closest_alignment
    details.examples.update(
        words=written_errors(recording.alignment.frame, recording.settings.token_separator),
        numbers=classes.numbers(closest).examples(),
        negations=classes.negations(closest).examples(),
        names=classes.names(closest, recording.tokenizer).examples(),
    )
    details.stretches.extend(stretches_of(recording.timed_alignment))
    return details


def _normalized_errors(recording: str, reference: Tokens, hypothesis: Tokens) -> WordErrorDetails:
    import jiwer

    aligned = jiwer.process_words(" ".join(reference.texts), " ".join(hypothesis.texts))
    drawing = jiwer.visualize_alignment(aligned, show_measures=False, skip_correct=False, line_width=_LINE_WIDTH)
    lines = [line for line in drawing.split("\n") if not line.startswith("===")]
    details = WordErrorDetails({recording: "\n".join(lines).strip("\n")})

    speakers = [reference.speech.labels[speaker] for speaker in reference.speaker.tolist()]
    details.tallies.update((recording, speaker, "words") for speaker in speakers)
    speakers = speakers or [None]
    for chunk in aligned.alignments[0]:
        if chunk.type not in _KINDS:
            continue
        said = reference.texts[chunk.ref_start_idx : chunk.ref_end_idx]
        heard = hypothesis.texts[chunk.hyp_start_idx : chunk.hyp_end_idx]
        for position, confusion in enumerate(zip_longest(said, heard), chunk.ref_start_idx):
            if not said:
                position = max(chunk.ref_start_idx - 1, 0)  # An insertion goes to whoever spoke last.
            details.confusions[confusion] += 1
            details.tallies[recording, speakers[position], _KINDS[chunk.type]] += 1
    return details


def summarise(recordings: Sequence[WordErrorDetails]) -> Explanation | None:
    if not recordings:
        return None
    total = WordErrorDetails()
    for details in recordings:
        total.alignments.update(details.alignments)
        total.confusions.update(details.confusions)
        total.tallies.update(details.tallies)
        total.stretches.extend(details.stretches)
        for name, spellings in details.examples.items():
            total.examples[name].update(spellings)
    speakers = dict.fromkeys((recording, speaker) for recording, speaker, _ in total.tallies)
    explanation: Explanation = {
        "alignments": total.alignments,
        "confusions": [
            {"reference": said, "hypothesis": heard, "count": count}
            for (said, heard), count in total.confusions.most_common(_MOST_CONFUSIONS)
        ],
        "speakers": [
            {
                "recording": recording,
                "speaker": speaker,
                "words": total.tallies[recording, speaker, "words"],
                "substitutions": total.tallies[recording, speaker, "substitutions"],
                "deletions": total.tallies[recording, speaker, "deletions"],
                "insertions": total.tallies[recording, speaker, "insertions"],
            }
            for recording, speaker in speakers
        ],
    }
    explanation["pooled_speakers"] = pooled_speakers(explanation["speakers"])
    explanation["as_written"] = {
        "words": total.examples["words"].commonest(_MOST_CONFUSIONS),
        "numbers": total.examples["numbers"].commonest(_MOST_CONFUSIONS),
        "negations": total.examples["negations"].commonest(_MOST_CONFUSIONS),
        "names": total.examples["names"].commonest(_MOST_CONFUSIONS),
    }
    explanation["stretches"] = sorted(total.stretches, key=lambda stretch: -stretch["words"])
    return explanation


def pooled_speakers(rows: Iterable[SpeakerErrors]) -> list[PooledSpeaker]:
    """The most errors first. A label such as `SPEAKER_01` is another person in each recording, so it is not pooled."""
    totals: dict[tuple[str | None, str | None], Counter[str]] = defaultdict(Counter)
    for row in rows:
        recording = None
        if is_placeholder(row["speaker"]):
            recording = row["recording"]
        errors = row["substitutions"] + row["deletions"] + row["insertions"]
        totals[row["speaker"], recording].update(recordings=1, words=row["words"], errors=errors)
    pooled: list[PooledSpeaker] = []
    for (speaker, recording), total in totals.items():
        rate = None
        if total["words"]:
            rate = total["errors"] / total["words"]
        pooled.append(
            {
                "speaker": speaker,
                "recording": recording,
                "recordings": total["recordings"],
                "words": total["words"],
                "errors": total["errors"],
                "rate": rate,
            }
        )
    return sorted(pooled, key=lambda row: -row["errors"])
