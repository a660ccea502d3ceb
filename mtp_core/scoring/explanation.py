"""Where the word errors are: the alignment, the commonest confusions, and the errors of each speaker."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from mtp_core.base.json_values import JsonObject
from mtp_core.metrics.tokens import Tokens

_KINDS = {"substitute": "substitutions", "delete": "deletions", "insert": "insertions"}
_MOST_CONFUSIONS = 20
_LINE_WIDTH = 100


@dataclass(frozen=True)
class Explanation:
    alignments: dict[str, str] = field(default_factory=dict)
    confusions: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    tallies: Counter[tuple[str, str | None, str]] = field(default_factory=Counter)
    """By recording, reference speaker and what is counted."""


def explain(recording: str, reference: Tokens, hypothesis: Tokens) -> Explanation:
    import jiwer

    aligned = jiwer.process_words(" ".join(reference.texts), " ".join(hypothesis.texts))
    drawing = jiwer.visualize_alignment(aligned, show_measures=False, skip_correct=False, line_width=_LINE_WIDTH)
    result = Explanation(
        {recording: "\n".join(line for line in drawing.split("\n") if not line.startswith("===")).strip("\n")}
    )
    speakers = [reference.speech.labels[speaker] for speaker in reference.speaker.tolist()]
    result.tallies.update((recording, speaker, "words") for speaker in speakers)
    for chunk in aligned.alignments[0]:
        said = reference.texts[chunk.ref_start_idx : chunk.ref_end_idx]
        heard = hypothesis.texts[chunk.hyp_start_idx : chunk.hyp_end_idx]
        for offset in range(max(len(said), len(heard))) if chunk.type in _KINDS else ():
            result.confusions[said[offset] if said else None, heard[offset] if heard else None] += 1
            # An insertion goes to whoever spoke last.
            position = chunk.ref_start_idx + offset if said else max(chunk.ref_start_idx - 1, 0)
            result.tallies[recording, speakers[position] if speakers else None, _KINDS[chunk.type]] += 1
    return result


def summary(explanations: Iterable[Explanation]) -> JsonObject:
    whole = Explanation()
    for own in explanations:
        whole.alignments.update(own.alignments)
        whole.confusions.update(own.confusions)
        whole.tallies.update(own.tallies)
    speakers = dict.fromkeys((recording, speaker) for recording, speaker, _ in whole.tallies)
    return {
        "alignments": whole.alignments,
        "confusions": [
            {"reference": said, "hypothesis": heard, "count": count}
            for (said, heard), count in whole.confusions.most_common(_MOST_CONFUSIONS)
        ],
        "speakers": [
            {"recording": recording, "speaker": speaker}
            | {kind: whole.tallies[recording, speaker, kind] for kind in ("words", *_KINDS.values())}
            for recording, speaker in speakers
        ],
    }
