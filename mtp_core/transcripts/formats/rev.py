"""Rev's JSON of monologues, and its NLP table of tokens, which fstalign and Earnings-21 use."""

from mtp_core.base.wording import counted
from mtp_core.transcripts.draft import Draft, Word
from mtp_core.transcripts.formats.speechmatics import UNKNOWN_SPEAKER
from mtp_core.transcripts.json_rows import Row, has_any, read_confidence, root
from mtp_core.transcripts.recognition import Phrase, Token, add_phrases, decimal_time, extent, runs, timed_word
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.times import Damage, read_number


def detect(source: Source) -> bool:
    return source.members.get("monologues") == [] or has_any(source.members, "monologues/elements")


def detect_nlp(source: Source) -> bool:
    return any(_is_header(_cells(line)) for line in source.head[:1])


def read(draft: Draft) -> None:
    transcript = root(draft)
    transcript.need("monologues")
    phrases = []
    for monologue in transcript.rows("monologues"):
        with draft.at(monologue.path):
            phrases.append(_phrase(monologue))
    add_phrases(draft, phrases)


def _phrase(monologue: Row) -> Phrase:
    """Spaces and punctuation are elements too. An `unknown` element is speech that was not understood."""
    monologue.need("elements")
    pieces: list[str] = []
    words: list[Word] = []
    is_open = False  # Whether a word has been written, and no space since.
    for element in monologue.rows("elements"):
        with element.draft.at(element.path):
            value = element.text("value")
            if element.get("type") == "punct" or not any(map(str.isalnum, value)):
                is_open = is_open and value == value.rstrip()
            else:
                words.append(_word(element, value))
                if is_open and not pieces[-1].endswith(("-", "'", "/")):
                    pieces.append(" ")
                is_open = True
            pieces.append(value)
    speaker = monologue.child("speaker_info").label("display_name") or monologue.label("speaker_name", "speaker")
    person = monologue.child("speaker_info").label("id") or monologue.label("speaker")
    return Phrase(monologue.path, speaker, *extent(words), "".join(pieces), words, person=person)


def _word(element: Row, text: str) -> Word:
    """Rev AI gives seconds. The transcripts that people type at rev.com give clock times."""
    start, end = element.get("ts", "timestamp"), element.get("end_ts", "end_timestamp")
    if start is None or end is None:
        return Word(text, None, None)
    confidence = read_confidence(element.get("confidence"))
    return timed_word(text, decimal_time(start), decimal_time(end), confidence=confidence)


def read_nlp(draft: Draft) -> None:
    rows = [(number, _cells(line)) for number, line in enumerate(draft.source.lines, 1) if line]
    if not rows or not _is_header(rows[0][1]):
        raise draft.refusal(1, "unknown-format", "the first line is no header like `token|speaker|ts|endTs`")
    columns = rows[0][1]
    tokens = []
    for number, cells in rows[1:]:
        with draft.at(number):
            if len(cells) < len(columns):
                raise Damage(f"this line has {counted(len(cells), 'field')}, and the header has {len(columns)}")
            if cells[0]:
                tokens.append(Token(_nlp_word(dict(zip(columns, cells, strict=False)))))
    add_phrases(draft, runs(tokens, 1))


def _nlp_word(cells: dict[str, str]) -> Word:
    text = cells.get("prepunctuation", "") + cells["token"] + cells.get("punctuation", "")
    speaker = None if cells["speaker"] in ("", UNKNOWN_SPEAKER) else cells["speaker"]
    if not cells.get("ts") or not cells.get("endTs"):
        return Word(text, None, None, speaker)
    confidence = read_confidence(cells.get("confidence"))
    return timed_word(text, read_number(cells["ts"]), read_number(cells["endTs"]), speaker, confidence)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _is_header(cells: list[str]) -> bool:
    return cells[:2] == ["token", "speaker"]
