"""What the numbers rest on. What empties a number is a warning; what a reader must merely know is a caveat."""

from dataclasses import replace

import numpy as np

from mtp_core.base.wording import counted, quote
from mtp_core.metrics.counts import pooled
from mtp_core.metrics.speech import Speech
from mtp_core.metrics.words import word_errors
from mtp_core.notes.checkers import Checker
from mtp_core.notes.checkers.choice import choose_checker
from mtp_core.proof.recompute.evidence import EvidenceReader, speech_metrics
from mtp_core.proof.recompute.places import SECTION, SPEECH
from mtp_core.proof.recompute.values import ScoredTranscript, Values
from mtp_core.results.claims import CLAIMED_METRICS, ENOUGH_CASES
from mtp_core.results.coverage import coverage_remark, shift_remark
from mtp_core.results.metrics import METRICS, get_metric
from mtp_core.scoring.applicability import is_unspaced, why_spoiled
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.recording import Recording
from mtp_core.scoring.scorers import KEYWORD_METRICS, SCORERS
from mtp_core.scoring.statistics import sources_of
from mtp_core.transcripts.synthetic import SYNTHETIC_MESSAGE, SYNTHETIC_RULE
from mtp_core.transcripts.times import SECOND
from mtp_core.transcripts.word_turns import MAX_PAUSE

# With five recordings or fewer, no difference between two products can be significant.
ENOUGH_RECORDINGS = 6
_ENOUGH_SPEECH = {"word": 1_000, "character": 2_000, "second": 600}
# NIST's usual collar is 0.5 s in all, and meeteval's word collar is 5 s.
_USUAL_PAUSE_S = MAX_PAUSE / SECOND
_LONGEST_PAUSE_S = 1
_WIDEST_COLLAR_S = 1
_USUAL_WORD_COLLAR_S = 5
_WIDEST_WORD_COLLAR_S = 30
MOST_FORGIVEN_SHARE = 0.05
_FEW_ERRORS = 5


def check_speech(evidence: EvidenceReader, product: ScoredTranscript) -> None:
    pairs, scores = product.corpus.pairs, product.scores
    is_synthetic = any(notice.rule == SYNTHETIC_RULE for notice in scores.findings)
    # Recordings with the very same reference are copies, whatever they are called.
    contents = {(pair.reference.speech.start.tobytes(), *pair.reference.speech.texts) for pair in pairs}
    sources = min(len(sources_of(scores, scores.recordings)), len(contents))
    evidence.found.corpus = {"recordings": len(pairs), "sources": sources, "is_synthetic": is_synthetic}
    if is_synthetic:
        evidence.caveat("synthetic", SYNTHETIC_MESSAGE)
    _check_size(evidence, product.values, len(pairs), sources)
    _check_settings(evidence, pairs)
    _check_readings(evidence, product)
    _check_uem(evidence, pairs)
    _check_sample_counts(evidence, len(pairs))
    if "speaker_attributed_wer" in product.values and any(pair.hypothesis.names for pair in pairs):
        evidence.caveat("settings", "the speakers' names come from the author's `speaker_map`, not from the product")
    if (keywords := product.scorer.settings.keywords) and any(name in product.values for name in KEYWORD_METRICS):
        evidence.caveat("settings", f"the author chose the {counted(len(keywords), 'keyword')}; others may fare worse")
    if "wer" in product.values and product.values["wer"].value == 0:
        evidence.caveat("perfect", "not one word is wrong; check that the reference was not made from the output")


def check_notes(evidence: EvidenceReader, checker: Checker, copied_share: float | None) -> None:
    place = (SECTION, "notes")
    usual = choose_checker(evidence.settings(*place, "checker") or "lexical").threshold
    message = f"the checker of notes accepts a claim from {checker.threshold:g}, in place of its own {usual:g}"
    if checker.threshold < usual / 2:
        evidence.add_finding("lenient-setting", (*place, "threshold"), f"{message}, so almost any claim passes")
    elif checker.threshold < usual:
        evidence.caveat("settings", message)
    if copied_share and copied_share > 0.5:
        message = f"{100 * copied_share:.0f} % of the notes is copied from the transcript, which any checker supports"
        evidence.caveat("perfect", message)
    if not evidence.settings(*place, "reference"):
        evidence.caveat("scope", "the notes have no reference, so what they leave out was not measured")


def note_reviewer(evidence: EvidenceReader, name: str | None) -> None:
    who = f"the reviewer gave the name {quote(name)}" if name else "the reviewer gave no name"
    evidence.caveat("review", f"{who}; nothing shows that the answers are true, or that no other seed was tried")


def check_cases(evidence: EvidenceReader, label: str, values: Values) -> None:
    """For a source other than speech: name the number that rests on the fewest cases."""
    bases = {name: value.basis for name, value in values.items() if value.basis and name in CLAIMED_METRICS}
    thin = [name for name, basis in bases.items() if basis["total"] < ENOUGH_CASES]
    if not thin:
        return
    thinnest = min(thin, key=lambda name: bases[name]["total"])
    amount = _amount(bases[thinnest]["total"], bases[thinnest]["total_unit"])
    message = f"{get_metric(thinnest).label} rests on only {amount}"
    if len(thin) > 1:
        message = f"{len(thin)} {label} numbers rest on fewer than {ENOUGH_CASES} cases each. {message}"
    evidence.caveat("size", message)


def _amount(total: float, unit: str) -> str:
    return counted(round(total), unit)


def _check_size(evidence: EvidenceReader, values: Values, recordings: int, sources: int) -> None:
    basis = next((value.basis for value in values.values() if value.basis), None)
    if not basis:
        return
    # Copies of a recording add no new speech.
    distinct = basis["total"] * sources / recordings
    if sources >= ENOUGH_RECORDINGS and distinct >= _ENOUGH_SPEECH.get(basis["total_unit"], 0):
        return
    where = counted(recordings, "recording")
    if sources < recordings:
        where = f"{recordings:,} copies of {counted(sources, 'recording')}"
    amount = _amount(basis["total"], basis["total_unit"])
    evidence.caveat("size", f"the speech numbers rest on only {amount} in {where}, so other meetings may differ widely")


def _check_settings(evidence: EvidenceReader, pairs: list[Pair]) -> None:
    speech = evidence.settings(*SPEECH)

    def tell(member: str, message: str, *, is_lenient: bool) -> None:
        if is_lenient:
            evidence.add_finding("lenient-setting", (*SPEECH, member), message)
        else:
            evidence.caveat("settings", message)

    if collar := speech.get("collar_total_s"):
        message = f"DER leaves out a collar of {collar:g} s around each change of speaker"
        tell("collar_total_s", message, is_lenient=collar > _WIDEST_COLLAR_S)
    if speech.get("skip_overlap"):
        tell("skip_overlap", "DER leaves out the time in which people talk at once", is_lenient=False)
    pause = speech.get("max_pause_s", _USUAL_PAUSE_S)
    if pause != _USUAL_PAUSE_S and pause is not None:
        message = f"DER takes a pause of up to {pause:g} s between words for speech"
        tell("max_pause_s", message, is_lenient=pause > _LONGEST_PAUSE_S)
    if speech.get("optional_words"):
        tell("optional_words", "a word in round brackets may be left out with no error", is_lenient=False)
    if (word_collar := speech.get("word_collar_s", 0)) > _USUAL_WORD_COLLAR_S:
        message = f"a word counts as in time if it is within {word_collar:g} s"
        tell("word_collar_s", message, is_lenient=word_collar > _WIDEST_WORD_COLLAR_S)
    if speech.get("hypothesis_alternatives"):
        message = "where the transcript offers alternatives, the best one counts, so it may guess many times"
        tell("hypothesis_alternatives", message, is_lenient=True)
    if speech.get("unit") == "char":
        message = "with `unit: char`, WER counts characters and not words"
        tell("unit", message, is_lenient=not any(is_unspaced(pair.reference) for pair in pairs))


def _check_readings(evidence: EvidenceReader, product: ScoredTranscript) -> None:
    """What was made of the transcripts before they were counted."""
    pairs, settings = product.corpus.pairs, product.scorer.settings
    if product.corpus.is_lenient:
        for reason in filter(None, (why_spoiled(SCORERS[name], pairs) for name in product.scores.metrics)):
            evidence.add_finding("lenient-setting", (*SPEECH, "lenient"), evidence.portable(reason))
    if remark := shift_remark(product.scores.inputs.values()):
        evidence.caveat("settings", f"the transcript is on another clock than the reference, and has its {remark}")
    if remark := coverage_remark(product.scores.inputs.values()):
        evidence.caveat("scope", f"the transcript {remark}, and the rest counts as missed")
    if not (settings.equivalences and product.scorer.reads_words):
        return
    own, plain = (
        pooled(word_errors(*Recording(pair, variant).words) for pair in pairs)
        for variant in (settings, replace(settings, equivalences=()))
    )
    forgiven = round(plain.errors - own.errors)
    message = (
        f"the author's equivalences of spelling forgive {counted(max(forgiven, 0), 'word error')} of {plain.errors:,}"
    )
    if forgiven > max(MOST_FORGIVEN_SHARE * plain.total, _FEW_ERRORS):
        evidence.add_finding("lenient-setting", (*SPEECH, "equivalences"), message)
    else:
        evidence.caveat("settings", message)


def _check_uem(evidence: EvidenceReader, pairs: list[Pair]) -> None:
    if not evidence.settings(*SPEECH, "uem"):
        return
    spoken = sum(int((pair.reference.speech.end - pair.reference.speech.start).sum()) for pair in pairs)
    scored = sum(map(_speech_in_regions, pairs))
    if scored >= 0.95 * spoken:
        return
    message = f"the UEM scores {scored / 1e6:,.1f} s of the reference's {spoken / 1e6:,.1f} s of speech"
    if scored < spoken / 2:
        evidence.add_finding("uem-coverage", (*SPEECH, "uem"), message)
    else:
        evidence.caveat("settings", message)


def _speech_in_regions(pair: Pair) -> int:
    """In microseconds. The regions are in start order, and time that is in two of them counts once."""
    if pair.regions is None:
        return 0
    speech, total, done_until = pair.reference.speech, 0, 0
    for start, end in pair.regions.tolist():
        shared = np.minimum(speech.end, end) - np.maximum(speech.start, max(start, done_until))
        total += int(shared.clip(min=0).sum())
        done_until = max(done_until, end)
    return total


def _check_sample_counts(evidence: EvidenceReader, recordings: int) -> None:
    """A data set that targets no speech metric is not among the recordings, unless none targets one."""
    rows = [(path, row) for path, row in evidence.each("/dataset_sources/*") if "sample_count" in row]
    of_speech = [(path, row) for path, row in rows if speech_metrics(METRICS.keys() & row.get("target_metrics", ()))]
    for path, row in of_speech or rows:
        if row["sample_count"] > recordings:
            declared = f"{quote(row.get('id'))} declares {counted(int(row['sample_count']), 'sample')}"
            message = f"{declared}, but the speech numbers rest on {counted(recordings, 'recording')}"
            evidence.add_finding("sample-count", (*path, "sample_count"), message)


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
