"""From text to words: case, accents, punctuation, contractions, spelling and fillers."""

import re
import unicodedata
from functools import lru_cache

import regex

from mtp_core.metrics.basic import standard_characters
from mtp_core.metrics.english_style import vocabulary
from mtp_core.metrics.english_style.numbers import is_number_word
from mtp_core.metrics.english_style.streams import Rewriter, Stream, Word, positions_of, texts_of

_ACCENT = regex.compile(r"(?<=[A-Za-z])\p{Mn}+")
_SOUND = regex.compile(
    rf"""
    [\[<({{] \s* /? (?:(?:{vocabulary.KINDS_OF_SOUND})\s+)* (?:(?:{vocabulary.SOUNDS})\b\s*)+
    (?: play(?:s|ing) | [0-9]+(?::[0-9][0-9]){{1,2}} )? /? [\]>)}}]
    | >>+ | ♪
    """,
    regex.IGNORECASE | regex.VERBOSE,
)
_DETACHED_ENDING = regex.compile(r"(?<=\p{L})(\s+)(n't|'(?:s|d|m|re|ve|ll))\b", regex.IGNORECASE)
_SPACE_BEFORE_ENDING = re.compile(r"'(?:(?<=\s')|(?<=\s[nN]'))")
_ACCOUNTANTS_MINUS = regex.compile(r"(\p{Sc})\(([0-9][0-9,.]*)\)")
_QUOTE_AFTER_DIGIT = regex.compile(r"""["”'](?<=[0-9].)(?!(?<=')\p{L})""")
_OPENING_QUOTE = regex.compile(r"""(?<![\w.,?!])["“'](?=\S)""")
_LONGEST_QUOTATION = 200
_TOKEN = regex.compile(
    r"""
      (?P<word>
          \p{L}(?:\.\p{L})+(?![\p{L}\p{M}])\.?                          # U.S., p.m.
        | (?<![\w-])(?i:[hn]?uh-uh|unh-unh|h?mm-mm)(?![\w-])              # These mean no.
        | (?i:km/h|m/s)\b | (?<!\w)'(?i:cause|em)\b
        | \p{L}[\p{L}\p{M}]*(?:'\p{L}+)*
      )
    | (?P<number>
          (?: [1-9][0-9]{0,2}(?:,[0-9]{2})*(?:,[0-9]{3})+(?![0-9]) | [0-9]+ | (?<![\w.])\.[0-9]+ )
          (?:[.:/][0-9]+)* (?:[eE][-+]?[0-9]+)? (?:(?i:st|nd|rd|th|'?s)\b)?
      )
    | (?P<sign> (?<![\w%°)\]\-–])[-–](?=\p{Sc}?\.?[0-9]) )
    | (?P<symbol> ′′ | [%‰&@′\p{S}\p{N}] )
    | (?P<mark> \p{P} )
    """,
    regex.VERBOSE,
)
_UNITS_LIKE_FILLERS = ("mm", "MM", "Ah")
_NEED_CONTEXT = vocabulary.FILLERS | {"cent", "dollar", "dollars"}


def scan(text: str) -> Stream:
    """The words of a text. Numbers are still as they were written."""
    stream = _words(_prepare(text))
    words, rewriter = stream.words, Rewriter(stream)
    # In a text of capitals, `ER` is a filler like any other.
    has_small_letters = not text.isupper()
    for start in positions_of(_NEED_CONTEXT, texts_of(words)):
        if start < rewriter.position:
            continue
        rewriter.keep_until(start)
        word: Word | None = words[start]
        before = rewriter.words
        while word and _is_filler(word, before, rewriter.position > start, has_small_letters):
            rewriter.replace(1, ())
            word = _without_comma(words[rewriter.position]) if rewriter.position < len(words) else None
        if word is None:
            break
        if word.text == "cent" and before and before[-1].text == "per":
            before[-1] = before[-1]._replace(text="percent", written="percent")
            rewriter.replace(1, ())
        elif _ends_us_dollars(before, word):
            before[-1] = before[-1]._replace(text="usd")
            rewriter.replace(1, ())
        else:
            rewriter.replace(1, (word,))
    return rewriter.finished()


def _is_filler(word: Word, before: list[Word], follows_filler: bool, has_small_letters: bool) -> bool:
    if word.text not in vocabulary.FILLERS:
        return follows_filler and word.text == "huh"
    if word.written in _UNITS_LIKE_FILLERS and word.mark in ("", "-") and before:
        return not is_number_word(before[-1].text)
    return not (word.written == "ER" and has_small_letters)


def _without_comma(word: Word) -> Word:
    return Word(word.text, word.written, word.mark.replace(",", ""), word.readings)


def _ends_us_dollars(before: list[Word], word: Word) -> bool:
    if word.text not in ("dollar", "dollars") or len(before) < 2:
        return False
    return before[-1].text == "us" and is_number_word(before[-2].text)


def _prepare(text: str) -> str:
    text = standard_characters(text)
    if not text.isascii():
        text = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", text)))
    for apostrophe in "’‘ʼ`":
        text = text.replace(apostrophe, "'")
    # These searches are slow, and most texts cannot match them.
    if any(mark in text for mark in "[<({>♪"):
        text = _SOUND.sub(lambda sound: " " + "\n" * sound[0].count("\n"), text)
    text = text.replace("US$", "$")
    if _SPACE_BEFORE_ENDING.search(text):
        text = _DETACHED_ENDING.sub(r"\2\1", text)
    if "(" in text:
        text = _ACCOUNTANTS_MINUS.sub(r"−\1\2", text)
    prepared: str = _QUOTE_AFTER_DIGIT.sub(_feet_or_inches, text)
    return prepared


def _feet_or_inches(quote: "regex.Match[str]") -> str:
    """A quotation mark after a digit is a unit, unless it closes a quotation."""
    if _OPENING_QUOTE.search(quote.string, max(quote.start() - _LONGEST_QUOTATION, 0), quote.start()):
        return str(quote[0])
    if quote[0] == "'":
        return "′"
    return "′′"


def _words(text: str) -> Stream:
    words: list[Word] = []
    lines: list[int] = []
    mark = ""
    for line, written_line in enumerate(text.split("\n")):
        for parts, last_mark in map(_read_chunk, written_line.split()):
            if not mark:
                words += parts
                mark = last_mark
            elif parts:
                first = parts[0]
                words.append(Word(first.text, first.written, mark + first.mark, first.readings))
                words += parts[1:]
                mark = last_mark
            else:
                mark += last_mark
        lines += [line] * (len(words) - len(lines))
    return Stream(words, lines)


@lru_cache(maxsize=50_000)
def _read_chunk(chunk: str) -> tuple[tuple[Word, ...], str]:
    """What stands between two spaces: its words, and the punctuation after the last."""
    parts, mark = [], ""
    for token in _TOKEN.finditer(chunk):
        kind, written = token.lastgroup, token[0]
        if kind == "mark":
            mark += written
            continue
        if kind == "sign":
            written = "−"
        for normalised, readings in _spell_out(written):
            parts.append(Word(normalised, written, mark, readings))
            mark = ""
    return tuple(parts), mark


def _spell_out(written: str) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """The words that one token stands for, each with its readings."""
    token = written.casefold()
    if token[0] in ".0123456789":
        return ((token.replace("'", ""), ()),)
    token = vocabulary.SYMBOLS.get(token, token).replace(".", "")
    token = vocabulary.WITHOUT_APOSTROPHE.get(token, token)
    stem, endings = _split_contraction(token)
    stem = vocabulary.SHORT_FORMS.get(stem, stem).replace("'", "")
    texts = [vocabulary.american_spellings().get(text, text) for text in stem.split()]
    if endings == ["'s"] and stem not in vocabulary.SUBJECTS:
        *texts, noun = texts
        return (*((text, ()) for text in texts), (f"{noun}s", (f"{noun} is", f"{noun} has")))
    return tuple((text, vocabulary.AMBIGUOUS.get(text, ())) for text in texts + endings)


def _split_contraction(token: str) -> tuple[str, list[str]]:
    """`shouldn't've` gives `should`, with `not` and `have`."""
    endings: list[str] = []
    while token not in vocabulary.SHORT_FORMS:
        ending = next((ending for ending in vocabulary.ENDINGS if token.endswith(ending) and token != ending), None)
        if ending is None:
            break
        token = token.removesuffix(ending)
        endings.insert(0, vocabulary.ENDINGS[ending])
    return token, endings
