"""An utterance and its id on each line: Kaldi's `text` and LibriSpeech's `.trans.txt`, and sclite's `.trn`."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from mtp_core.transcripts.alternations import may_alternate, read_alternations
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.nist_channels import ChannelLog
from mtp_core.transcripts.nist_marks import first_phrases
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage
from mtp_core.transcripts.utterances import Utterance, add_utterances, is_audio_path

_ID = re.compile(r"(?=.*[\d_-])\w[\w.+/\\#@-]*\w")
# Words, dates and speakers' labels that could be ids: `1990s`, `3.5`, `2026-03-02`, `Q1`, `SPEAKER_01`.
_NO_ID = re.compile(
    r"[1-9]\d{0,3}[a-z]{0,2}|\d+\.[\d.]+|\d{1,4}[-/]\d\d?[-/]\d{1,4}|[a-z]{1,2}\d\d?|(?:speaker|spk|ch|channel)[_-]?\w\d?",
    re.IGNORECASE,
)
_CODE = re.compile(r"\d{3}|\d.*_|_.*\d|\d-\d|\d-.*-|-.*-.*\d")
_OTHER_KALDI_FILE = re.compile(r"(?:utt|spk|reco)2\w+|segments|.*\.scp")
# A damaged line of STM or CTM opens with an id too.
_OTHER_SUFFIXES = (".md", ".csv", ".stm", ".ctm")
_TRN_LINE = re.compile(r"(.*)\(([^\s()]+)(?: -?\d+)?\)")  # Sphinx writes its score after the id.
_SENTENCE_MARK = re.compile(r"</?s>")


def detect(source: Source) -> bool:
    name = PurePath(source.path).name
    if _OTHER_KALDI_FILE.fullmatch(name) or source.suffix in _OTHER_SUFFIXES or source.is_docx:
        return False
    ids = [line.split(maxsplit=1)[0] for line in source.head]
    if name == "text" or name.endswith(".trans.txt"):
        return 2 * sum(bool(_ID.fullmatch(id_)) or id_.isdecimal() for id_ in ids) > len(ids)
    return _are_ids(ids, len(ids)) and any(len(line) > len(id_) for line, id_ in zip(source.head, ids, strict=True))


def detect_trn(source: Source) -> bool:
    lines = [line for line in source.head if not line.startswith(";;")]
    ids = [match[2] for line in lines if line.endswith(")") and (match := _TRN_LINE.fullmatch(line))]
    return (source.suffix == ".trn" and bool(ids)) or _are_ids(ids, len(lines))


def _are_ids(fields: Sequence[str], lines: int) -> bool:
    """Whether nearly every line has an id of its own. `COVID-19` and `GPT-4` are none, but `utt1` and `utt2` are."""
    ids = [field for field in fields if (_ID.fullmatch(field) and not _NO_ID.fullmatch(field)) or is_audio_path(field)]
    if not ids or len(set(ids)) < 0.75 * lines:
        return False
    if lines == 1:
        return is_audio_path(ids[0]) or (bool(_CODE.search(ids[0])) and ("_" in ids[0] or ids[0].count("-") > 1))
    is_series = len({re.sub(r"\d+", "0", id_) for id_ in ids}) == 1
    return is_series or 2 * sum(bool(_CODE.search(id_)) or is_audio_path(id_) for id_ in ids) > len(ids)


def read(draft: Draft) -> None:
    lines = [(number, line.split()) for number, line in enumerate(draft.source.lines, 1) if line]
    are_numbered = 2 * sum(not fields[0].isalpha() for _, fields in lines) > len(lines)
    utterances = []
    for number, (id_, *words) in lines:
        if are_numbered and id_.rstrip(",.:").replace("'", "").isalpha():
            draft.damage(number, "this line opens with a word, and not with an utterance's id")
        else:
            utterances.append(Utterance(number, id_, " ".join(words)))
    add_utterances(draft, utterances)


def read_trn(draft: Draft) -> None:
    log = ChannelLog(draft)
    for number, line in enumerate(draft.source.lines, 1):
        if not line or line.startswith(";;"):
            continue
        with draft.at(number):
            if not (match := _TRN_LINE.fullmatch(line)):
                raise Damage("a TRN line is `words (id)`")
            text, recording = _SENTENCE_MARK.sub(" ", match[1]), match[2]
            if recording in draft.recordings:
                raise Damage("an earlier line has this id; keep one")
            choices = read_alternations(text) if may_alternate(text) else []
            if choices:
                text = " ".join(phrase.text for phrase in first_phrases(choices))
            draft.add(None, None, None, text, recording=recording)
            log.mark_span("1", choices)
    log.finish()
