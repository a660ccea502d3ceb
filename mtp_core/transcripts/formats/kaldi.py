"""An utterance and its id on each line: Kaldi's `text` and LibriSpeech's `.trans.txt`, and sclite's `.trn`."""

import re
from pathlib import PurePath

from mtp_core.transcripts.alternations import may_alternate, read_alternations
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.nist_channels import ChannelLog
from mtp_core.transcripts.nist_marks import first_phrases
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage
from mtp_core.transcripts.utterances import AUDIO_SUFFIX, ID, Utterance, add_utterances, are_ids

_FIRST_FIELD = re.compile(rf"(\S*?{AUDIO_SUFFIX.pattern}(?=[,:;])|[^\s|]*)([,:;]|\s*\|?)(.*)", re.IGNORECASE)
_OTHER_KALDI_FILE = re.compile(r"(?:utt|spk|reco)2\w+|segments|.*\.scp")
# A damaged line of STM or CTM opens with an id too.
_OTHER_SUFFIXES = (".md", ".csv", ".stm", ".ctm")
_TRN_LINE = re.compile(r"(.*)\(([^\s()]+)(?: -?\d+)?\)")  # Sphinx writes its score after the id.
_SENTENCE_MARK = re.compile(r"</?s>")


def detect(source: Source) -> bool:
    name = PurePath(source.path).name
    if _OTHER_KALDI_FILE.fullmatch(name) or source.suffix in _OTHER_SUFFIXES or source.is_docx:
        return False
    ids = [_fields(line)[0] for line in source.head]
    if name == "text" or name.endswith(".trans.txt"):
        return 2 * sum(bool(ID.fullmatch(id_)) or id_.isdecimal() for id_ in ids) > len(ids)
    return are_ids(ids, len(ids)) and any(len(line) > len(id_) for line, id_ in zip(source.head, ids, strict=True))


def detect_trn(source: Source) -> bool:
    lines = [line for line in source.head if not line.startswith(";;")]
    ids = [match[2] for line in lines if line.endswith(")") and (match := _TRN_LINE.fullmatch(line))]
    return (source.suffix == ".trn" and bool(ids)) or are_ids(ids, len(lines))


def _fields(line: str) -> tuple[str, str, str]:
    """The id, the mark behind it, and the text. A bar may part them, and a comma or a colon may follow a file."""
    id_, mark, text = _FIRST_FIELD.findall(line)[0]
    return id_, mark.strip(), text


def read(draft: Draft) -> None:
    lines = [(number, _fields(line)) for number, line in enumerate(draft.source.lines, 1) if line]
    are_numbered = 2 * sum(not fields[0].isalpha() for _, fields in lines) > len(lines)
    utterances = []
    for number, (id_, mark, text) in lines:
        if are_numbered and id_.rstrip(",.:").replace("'", "").isalpha():
            draft.damage(number, "this line opens with a word, and not with an utterance's id")
        elif mark == "|" and "|" in text:
            draft.damage(number, "the line has several cells after its id; add a header, such as `utt_id|text|other`")
        else:
            utterances.append(Utterance(number, id_, " ".join(text.split())))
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
