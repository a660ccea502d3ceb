"""Marks in a transcript that take speech out of the score: ignored time, alternatives and asides."""

from mtp_core.metrics.speech import Speech
from mtp_core.proof.recompute.evidence import EvidenceReader
from mtp_core.proof.recompute.places import SPEECH
from mtp_core.proof.recompute.values import ScoredTranscript
from mtp_core.scoring.pair import Pair


def check_markup(evidence: EvidenceReader, product: ScoredTranscript) -> None:
    pairs = product.corpus.pairs

    def tell(part: float, whole: float, message: str, *, caveat_above: float, warning_above: float) -> None:
        share = min(part / whole, 1) if whole else 0
        if share > warning_above:
            evidence.add_finding("markup-coverage", SPEECH, message.format(share))
        elif share > caveat_above:
            evidence.caveat("settings", message.format(share))

    ignored = sum(map(_ignored_time, pairs))
    spoken = sum(int((pair.reference.speech.end - pair.reference.speech.start).sum()) for pair in pairs)
    message = "the reference marks {:.0%} of its time as not to be scored"
    tell(ignored, ignored + spoken, message, caveat_above=0.05, warning_above=0.5)

    wer = product.values.get("wer")
    if not (wer and wer.basis):
        return
    written = sum(len(text.split()) for pair in pairs for text in pair.reference.speech.texts)
    has_optional_words = product.scorer.settings.optional_words
    sides = [side.speech for pair in pairs for side in (pair.reference, pair.hypothesis)]
    open_words = sum(_open_words(speech, has_optional_words=has_optional_words) for speech in sides)
    message = "{:.0%} of the words have alternatives, or may be left out"
    tell(open_words, written, message, caveat_above=0.02, warning_above=0.25)
    # Fillers and spelled-out numbers take up to a seventh of ordinary speech.
    message = "{:.0%} of the reference's words are not scored, as asides in brackets or by the normaliser"
    if not open_words > 0.25 * written:
        tell(written - wer.basis["total"], written, message, caveat_above=0.15, warning_above=0.5)


def _ignored_time(pair: Pair) -> int:
    if pair.unscored is None:
        return 0
    return int((pair.unscored[:, 1] - pair.unscored[:, 0]).sum())


def _open_words(speech: Speech, *, has_optional_words: bool) -> int:
    count = 0
    for choices in speech.choices.values():
        for alternatives in choices:
            if len(alternatives) > 1:
                count += max(sum(len(phrase.text.split()) for phrase in phrases) for phrases in alternatives)
    if has_optional_words:
        count += sum(word.startswith("(") for text in speech.texts for word in text.split())
    return count
