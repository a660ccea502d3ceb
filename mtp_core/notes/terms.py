"""Text as clauses of terms: words by their stem, numbers by their value, dates and names as such."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import regex
import Stemmer
from text_to_num import alpha2digit

from mtp_core.notes import vocabulary as known

Kind = Literal["word", "number", "date", "name"]

LIGHT_WEIGHT = 0.2

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    r"(?P<speaker>\x00\d+)"
    r"|(?P<number>(?:(?<![\w%])-(?=[$€£]?\d)[$€£]?)?\d+(?:[.:]\d+|,\d{3}(?!\d)|,\d\d?(?!\d))*"
    r"(?:st|nd|rd|th|\s?(?:bn|thousand|million|billion)|[kKmMB](?![A-Za-z]))?(?![a-z]{3})(?:(?![a-z])|(?=[ap]m)|(?<=\d)))"
    r"|(?P<date>(?:周|星期)[一二三四五六日天]|[今明昨]天)|(?P<numeral>[〇一二三四五六七八九十百千万亿两]+)"
    r"|(?P<denial>[不没未无别]|ない|ません|ไม่)"
    rf"|(?P<unspaced>(?:(?![不没未无别〇一二三四五六七八九十百千万亿两]|周[一二三四五六日]|星期|[今明昨]天|ない|ません|ไม่)[{UNSPACED}])+)"
    rf"|(?P<word>[[\p{{L}}\p{{M}}\d]--[{UNSPACED}]]+(?:\+\+|#)?)|(?P<symbol>[%$€£¥<>])|(?P<comma>,)",
    regex.V1,
)
_SENTENCE_END = regex.compile(
    r"(?<=[.?!।؟])(?<!\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|vs|e\.g|i\.e|[ap]\.m)\.)\s+|(?<=[。？！])|\n+"
)
_CLAUSE_END = re.compile(
    r";|,(?=\s*(?:so|which|while|not)\b)|,(?=[^\x00-\x7f])|\b(?:and|but|because|whereas|although)\b"
)
_NUMBER_WORD = re.compile(r"\b(?:one|first|second|zero)\b", re.IGNORECASE)
_MARKER = re.compile(r"\{\w+\}")
_SPELLED = re.compile(r"\b(?:[A-Z]_)+")
_SPLIT_NUMBER = re.compile(r"(?<=ty) - (?=one|two|three|four|five|six|seven|eight|nine)")
_HALF_AN_HOUR = re.compile(r"(?<!and a )\bhalf (?:an )?hour\b")
_CONTRACTION = re.compile(
    rf"\b(?:{'|'.join(known.CONTRACTIONS)})\b| ?n't\b|(?<=\w) ?'(?:s|ll|re|ve|d|m)\b", re.IGNORECASE
)
_PHRASE = re.compile(rf"\b(?:{'|'.join(known.PHRASES)})\b", re.IGNORECASE)
_ISO_DATE = re.compile(r"\b(\d{4})-(\d\d)-(\d\d)(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?")
_SCALED = re.compile(r"(\d) (1000|1000000|1000000000)\b")
_QUARTER = re.compile(r"\b(?:first|second|1st|2nd|3rd|4th) quarter\b")
_SCALES = {"k": 3, "thousand": 3, "m": 6, "b": 9, "million": 6, "bn": 9, "billion": 9}
_MONTH_NAMES = list(dict.fromkeys(known.MONTHS.values()))
_ROLES = re.compile(
    r"(?i)speaker|project|manager|user|interface|industrial|designer|grad|phd|professor|chair|room|mrs?|ms|dr|hon"
)
_TAKES_ON = re.compile(rf"\s*\w+ will (?:not )?(?:{'|'.join(sorted(known.TASK_VERBS))})\b")
"""Only a person takes on a task, so this capital marks a name though it opens a sentence."""
_STEMMED_LENGTH = 5
_AFTERNOON = re.compile(r"(1[3-9]|2[0-3]):(\d\d)")
_DECIMAL = re.compile(r"-?\d+(?:\.\d+)?")
_APPROXIMATELY = 0.1


class Term(NamedTuple):
    key: str
    kind: Kind
    weight: float
    text: str
    is_negated: bool = False
    is_capitalised: bool = False
    other_keys: frozenset[str] = frozenset()
    """What else a number may stand for: either half of `twelve fifty` for 12.50, and `15:00` for 3."""
    is_approximate: bool = False


@dataclass(frozen=True)
class Clause:
    terms: list[Term]
    words: frozenset[str]
    """Every word, function words included."""
    sentence: int
    is_question: bool
    text: str

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.terms)


class Reader:
    """Reads text about one meeting, whose speakers it knows by any part of their names."""

    def __init__(self, speakers: Iterable[str] = ()) -> None:
        self.speakers = list(dict.fromkeys(speakers))
        aliases = [(alias, index) for index, label in enumerate(self.speakers) for alias in _aliases(label)]
        uses = Counter(alias for alias, _ in aliases)
        self._speaker_of = {alias: index for alias, index in aliases if uses[alias] == 1}
        names = "|".join(map(re.escape, sorted(self._speaker_of, key=len, reverse=True)))
        self._names = None
        if names:
            self._names = re.compile(rf"(?<![a-z0-9])(?:{names})(?![^\W\u3040-\u9fff])", re.IGNORECASE)

    def key_of(self, speaker: str | None) -> str | None:
        if speaker is None:
            return None
        return f"@{self.speakers.index(speaker)}"

    def clauses(self, text: str) -> list[Clause]:
        text = _plain(text)
        if self._names:
            text = self._names.sub(self._speaker_token, text)
        found = []
        for number, sentence in enumerate(sentences(text)):
            is_question = sentence.rstrip("\"') ").endswith(("?", "؟"))
            for index, part in enumerate(_CLAUSE_END.split(with_digits(sentence))):
                terms, words = self._terms(part, opens_sentence=index == 0)
                if words:
                    found.append(Clause(terms, words, number, is_question, part))
        return found

    def terms(self, text: str) -> list[Term]:
        return [term for clause in self.clauses(text) for term in clause.terms]

    def with_first_speaker(self, text: str, name: str) -> str:
        """The text with this name in place of the first speaker whom it names, in full or in part."""
        if self._names is None:
            return text
        one = self._names.pattern
        return re.sub(rf"{one}(?: {one})*", lambda _: name, text, count=1, flags=re.IGNORECASE)

    def _speaker_token(self, name: re.Match[str]) -> str:
        index = self._speaker_of.get(name[0].lower())
        is_ordinary = name[0].islower() and (name[0] in known.FUNCTION_WORDS or name[0] in known.MONTHS)
        if index is None or is_ordinary:
            return name[0]
        return f" \x00{index} "

    def _terms(self, text: str, *, opens_sentence: bool) -> tuple[list[Term], frozenset[str]]:
        tokens = [(match.lastgroup, match[0]) for match in _TOKEN.finditer(text)]
        terms: list[Term] = []
        groups = [group for group, _ in tokens]
        words = set()
        is_negated = False
        is_waiting = False  # A negation was read, and no term has followed it yet.
        for index, (group, token) in enumerate(tokens):
            word = token.casefold()
            around = groups[max(index - 1, 0) : index + 2]
            words.add(word)
            is_reply = word == "no" and (around[-1] == "comma" or len(tokens) == 1)
            if group == "denial" or (word in known.NEGATIONS and not is_reply):
                is_negated, is_waiting = word == "nor" or not is_negated, True
            elif group == "comma":
                is_negated = is_negated and is_waiting
            else:
                is_opening = opens_sentence and index == 0 and not _TAKES_ON.match(text)
                for term in self._read(group, token, is_opening=is_opening, is_by_number="number" in around):
                    if is_negated:
                        term = term._replace(is_negated=True)
                    if group == "number":
                        term = _in_context(term, tokens, index)
                    terms.append(term)
                    is_waiting = False
        if is_waiting and is_negated:
            # `Omar is not`, and the languages that put it last.
            terms = [term._replace(is_negated=True) for term in terms]
        return terms, frozenset(words - {","})

    def _read(self, group: str | None, token: str, *, is_opening: bool, is_by_number: bool) -> Iterator[Term]:
        word, is_capitalised = token.casefold(), token[0].isupper()
        if group == "speaker":
            yield Term(f"@{token[1:]}", "name", 1, self.speakers[int(token[1:])], is_capitalised=True)
        elif group == "number":
            yield Term(_value(token), "number", 1, token)
        elif group == "numeral":
            yield Term(token, "number", 1, token)
        elif group == "unspaced":
            pairs = [token[start : start + 2] for start in range(len(token) - 1)]
            yield from (Term(piece, "word", 0.5, piece) for piece in [*token, *pairs])
        elif word in known.DAYS:
            yield Term(known.DAYS[word], "date", 1, token)
        elif word in known.MONTHS and (
            word not in known.ALSO_ORDINARY_WORDS or is_by_number or (is_capitalised and not is_opening)
        ):
            yield Term(known.MONTHS[word], "date", 1, token)
        elif word in known.VAGUE_NUMBERS:
            yield Term({"second": "2", "zero": "0"}.get(word, "1"), "number", LIGHT_WEIGHT, token)
        elif token == "A" and not is_opening:
            yield Term("a", "name", 1, token, is_capitalised=True)
        elif word not in known.FUNCTION_WORDS or (word == "am" and is_by_number):
            key = stem(known.SYMBOLS.get(word, word))
            kind: Kind = "word"
            if any(map(str.isdigit, word)):
                kind = "number"
            elif is_capitalised and not is_opening and key not in LIGHT and not token.isupper():
                kind = "name"
            yield Term(key, kind, LIGHT_WEIGHT if key in LIGHT else 1, token, is_capitalised=is_capitalised)


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def is_latin(text: str) -> bool:
    """Whether most of its letters are."""
    return 2 * len(regex.findall(r"\p{Latin}", text)) >= sum(map(str.isalpha, text))


def exclude_each_other(first: Term, second: Term) -> bool:
    """Of two numbers, dates or names that differ. `Friday` may be `March 12`, and `the one we saw` counts nothing."""
    if first.kind != second.kind or min(first.weight, second.weight) < 1:
        return False
    if first.kind == "name":
        # A letter may be a stutter, and the `Project Manager` may be `Sarah`.
        forms = {(len(name.text) == 1, any(map(_ROLES.fullmatch, name.text.split()))) for name in (first, second)}
        return len(forms) == 1 or first.key[0] == second.key[0] == "@"
    if first.kind == "number":
        return not _may_be_equal(first, second)
    return all((first.key in kind) == (second.key in kind) for kind in (known.WEEKDAYS, known.MONTHS.values()))


def _may_be_equal(first: Term, second: Term) -> bool:
    if {first.key, *first.other_keys} & {second.key, *second.other_keys}:
        return True
    if not (first.is_approximate or second.is_approximate) or not all(map(_DECIMAL.fullmatch, (first.key, second.key))):
        return False
    return math.isclose(float(first.key), float(second.key), rel_tol=_APPROXIMATELY)


def _in_context(number: Term, tokens: Sequence[tuple[str | None, str]], index: int) -> Term:
    """Prices, times and codes are spoken in two parts, and only the speaker knows what stands between them."""
    before, after = (
        [word for _, token in side if (word := token.casefold()) not in known.CURRENCIES]
        for side in (tokens[max(index - 2, 0) : index], tokens[index + 1 : index + 3])
    )
    spellings = []
    for whole, part in pairwise([*before[-1:], number.text, *after[:1]]):
        if whole.isdecimal() and part.isdecimal() and len(part) == 2:
            spellings += [f"{whole}{between}{part}" for between in (".", ":", "")]
    if afternoon := _AFTERNOON.fullmatch(number.text):
        spellings.append(f"{int(afternoon[1]) - 12}:{afternoon[2]}")
    is_approximate = bool(before) and before[-1] in known.APPROXIMATIONS
    return number._replace(other_keys=frozenset(map(_value, spellings)), is_approximate=is_approximate)


def date_spellings(text: str) -> list[str]:
    """How a date may have been said. An ISO date was said as a day of a month, or as a day of the week."""
    match = _ISO_DATE.fullmatch(text.strip())
    if not match:
        return [text]
    try:
        day = date(*map(int, match.groups()))
    except ValueError:
        return [text]
    weekdays = list(dict.fromkeys(known.DAYS.values()))
    return [f"{_MONTH_NAMES[day.month - 1].title()} {day.day}", weekdays[day.weekday()].title()]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    plain = "".join(char for char in unicodedata.normalize("NFD", word) if not "\u0300" <= char <= "\u036f")
    if not plain.isascii():
        return plain[:_STEMMED_LENGTH]
    # A stemmer holds state, so one that is shared would not be safe in threads.
    return str(Stemmer.Stemmer("english").stemWord(known.BASE_FORMS.get(plain, plain)))


def _opposite_stems() -> dict[str, set[str]]:
    opposites: dict[str, set[str]] = {}
    for sides in known.OPPOSITES:
        for words, other_side in (sides, sides[::-1]):
            for word in words:
                opposites.setdefault(stem(word), set()).update(map(stem, other_side))
    return opposites


LIGHT = frozenset(map(stem, known.LIGHT))
REPORTING = frozenset(map(stem, known.REPORTING))
OPPOSITES = _opposite_stems()


def _aliases(label: str) -> set[str]:
    name = " ".join(re.sub(r"\([^)]*\)|\[[^\]]*\]|_", " ", _plain(label)).lower().split())
    parts = [
        part for part in re.split("[ ,]+", name) if len(part) > 2 and part.isalpha() and not _ROLES.fullmatch(part)
    ]
    aliases = {name, *(part for part in parts if part not in known.FUNCTION_WORDS)}
    return {alias for alias in aliases if len(alias) > 1 and not alias.isdigit() and alias not in ("me", "them")}


def _plain(text: str) -> str:
    def spelled_out(match: re.Match[str]) -> str:
        found = match[0].lower()
        if spelling := known.CONTRACTIONS.get(found):
            return spelling
        if found.endswith("n't"):
            return " not"
        return ""

    text = unicodedata.normalize("NFKC", text).replace("’", "'").replace("−", "-").replace("\0", " ")
    text = _ISO_DATE.sub(lambda match: date_spellings(match[0])[0], as_written(text))
    return _PHRASE.sub(lambda match: known.PHRASES.get(match[0].lower(), ""), _CONTRACTION.sub(spelled_out, text))


def as_written(text: str) -> str:
    """Without the marks that corpora add: `{laugh}`, `L_C_D_`, `thirty - six`."""
    text = _SPELLED.sub(lambda letters: letters[0].replace("_", ""), _MARKER.sub(" ", text))
    return _SPLIT_NUMBER.sub("-", text)


def with_digits(sentence: str) -> str:
    """`One` and its like stay words where they stand alone."""
    sentence = _HALF_AN_HOUR.sub("30 minutes", sentence)
    spelled = alpha2digit(sentence, "en", 0)
    if spelled != sentence and _NUMBER_WORD.search(sentence):
        spelled = re.sub(
            r"\b(?:two|2(?=nd))\b", lambda match: "2", alpha2digit(sentence, "en", 2.5), flags=re.IGNORECASE
        )
    if spelled != sentence:
        spelled = re.sub(r"(?<=\d) oh (?=\d\b)", " 0", spelled)
        spelled = re.sub(r"\b(19|20) (\d\d)\b", r"\1\2", re.sub(r"(?<=\d) and a half\b", ".5", spelled))
    spelled = _QUARTER.sub(lambda match: "Q" + {"f": "1", "s": "2"}.get(match[0][0], match[0][0]), spelled)
    spelled = _SCALED.sub(
        lambda match: f"{match[1]} {('thousand', 'million', 'billion')[len(match[2]) // 3 - 1]}", spelled
    )
    return re.sub(r"\b(?:minus|negative) (?=[$€£]?\d)", "-", spelled, flags=re.IGNORECASE)


def _value(number: str) -> str:
    digits, suffix = re.findall(r"([\d.,:]+)\s?([a-z]*)", number.lower())[0]
    digits = re.sub(r",(?=\d{3})", "", digits).replace(",", ".").removesuffix(":00")
    if ":" in digits or digits.count(".") > 1 or len(digits) > 25:
        return digits
    value = Decimal(digits).scaleb(_SCALES.get(suffix, 0)).normalize()
    if number.startswith("-"):
        return f"-{value:f}"
    return f"{value:f}"
