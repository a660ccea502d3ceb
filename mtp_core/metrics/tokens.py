"""Speech as the tokens that word metrics compare, each with its segment, speaker and time."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtp_core.metrics.assignment import Array
from mtp_core.metrics.codes import as_codes, as_ids, encode
from mtp_core.metrics.language import mixed_text, mixed_words, with_spaced_marks
from mtp_core.metrics.normalizers import NORMALIZERS, READS_ACROSS_WORDS
from mtp_core.metrics.speech import Pieces, Speech

Equivalences = tuple[tuple[str, ...], ...]
"""Groups of spellings, as they were written."""
_Phrase = tuple[str, ...]


class CommonSpellings:
    def __init__(self, common: Mapping[_Phrase, _Phrase]) -> None:
        self._common = common
        self._lengths: dict[str, list[int]] = defaultdict(list)
        for first, length in sorted({(phrase[0], len(phrase)) for phrase in common}, reverse=True):
            self._lengths[first].append(length)

    def apply(self, tokens: list[str]) -> Iterator[tuple[int, str]]:
        """The new tokens, each with the position of the old one that it starts from. The longest phrase wins."""
        position = 0
        while position < len(tokens):
            phrases = (
                tuple(tokens[position : position + length]) for length in self._lengths.get(tokens[position], ())
            )
            phrase = next((phrase for phrase in phrases if phrase in self._common), (tokens[position],))
            for offset, token in enumerate(self._common.get(phrase, phrase)):
                yield position + min(offset, len(phrase) - 1), token
            position += len(phrase)


@lru_cache(maxsize=8)
def common_spellings(equivalences: Equivalences, tokenize: Callable[[str], list[str]]) -> CommonSpellings:
    """Each spelling becomes the first of its group. Groups that share a spelling are one group."""
    groups: dict[_Phrase, list[_Phrase]] = {}
    for spellings in equivalences:
        phrases = [phrase for spelling in spellings if (phrase := tuple(tokenize(spelling)))]
        earlier = [member for phrase in phrases for member in groups.get(phrase, ())]
        group = list(dict.fromkeys([*earlier, *phrases]))
        groups |= dict.fromkeys(group, group)
    return CommonSpellings({phrase: group[0] for phrase, group in groups.items()})


def _characters(text: str) -> list[str]:
    return list("".join(text.split()))


_SPLITTERS: dict[str, Callable[[str], list[str]]] = {"word": str.split, "char": _characters, "mixed": mixed_words}


@dataclass(frozen=True)
class Tokenizer:
    normalize: str
    unit: str
    """`word`, `char`, or `mixed`: words, but characters in the scripts that have no spaces."""
    equivalences: Equivalences = ()
    by_speaker: bool = True
    """Whether a normaliser that needs running text gets each speaker's apart, or everyone's together as in WER."""

    @property
    def reads_across_words(self) -> bool:
        return self.normalize in READS_ACROSS_WORDS or bool(self.equivalences)

    def __call__(self, text: str) -> list[str]:
        tokens = self._normalized(text)
        if not self.equivalences:
            return tokens
        return self._respelled([tokens], np.zeros(1, np.int64))[0]

    def both(self, reference: str, hypothesis: str) -> tuple[list[str], list[str]]:
        """The tokens of two running texts."""
        if self.normalize != "english":
            return self(reference), self(hypothesis)
        lines = reference.split("\n"), hypothesis.split("\n")
        said, heard = self.each_of_both(*lines, *(np.zeros(len(side), np.int64) for side in lines))
        return list(chain.from_iterable(said)), list(chain.from_iterable(heard))

    def of_pairs(self, references: list[str], hypotheses: list[str]) -> Iterator[tuple[list[str], list[str]]]:
        """What `both` gives for each pair of texts, in which a line break is a space."""
        sides = references, hypotheses
        if self.reads_across_words or any("\0" in "".join(side) for side in sides):
            return map(self.both, *([text.replace("\n", " ") for text in side] for side in sides))
        # One call for all the texts is much faster. No rule reaches across a null character.
        said, heard = (self._normalized_text(" \0 ".join(side).replace("\n", " ")).split("\0") for side in sides)
        return zip(map(self.split, said), map(self.split, heard), strict=True)

    def each_of_both(
        self, reference: Sequence[str], hypothesis: Sequence[str], *speakers: Array
    ) -> tuple[list[list[str]], list[list[str]]]:
        """The tokens of each text of each side. Under `english`, those of the hypothesis depend on the reference."""
        if not self.by_speaker:
            speakers = tuple(map(np.zeros_like, speakers))
        if self.normalize == "english":
            from mtp_core.metrics.english_style.respelling import Lines, words_by_line

            sides = words_by_line(Lines(reference, speakers[0].tolist()), Lines(hypothesis, speakers[1].tolist()))
            said, heard = sides
            if self.unit != "word":
                said, heard = ([self.split(" ".join(words)) for words in side] for side in sides)
        else:
            said, heard = self._each(reference, speakers[0]), self._each(hypothesis, speakers[1])
        return self._respelled(said, speakers[0]), self._respelled(heard, speakers[1])

    @property
    def split(self) -> Callable[[str], list[str]]:
        return _SPLITTERS[self.unit]

    def join(self, tokens: Iterable[str]) -> str:
        if self.unit == "char":
            return "".join(tokens)
        if self.unit == "mixed":
            return mixed_text(tokens)
        return " ".join(tokens)

    def _normalized(self, text: str) -> list[str]:
        return self.split(self._normalized_text(text))

    def _normalized_text(self, text: str) -> str:
        if self.unit == "mixed" and self.normalize == "basic":
            text = with_spaced_marks(text)
        return NORMALIZERS[self.normalize](text)

    def _respelled(self, by_text: list[list[str]], speakers: Array) -> list[list[str]]:
        """With one spelling for each of the user's equivalences. A phrase may run over several texts of a speaker."""
        if not self.equivalences:
            return by_text
        respelled: list[list[str]] = [[] for _ in by_text]
        for speaker in np.unique(speakers):
            positions = np.flatnonzero(speakers == speaker).tolist()
            tokens = [token for position in positions for token in by_text[position]]
            owners = [position for position in positions for _ in by_text[position]]
            for index, token in self._spellings.apply(tokens):
                respelled[owners[index]].append(token)
        return respelled

    @cached_property
    def _spellings(self) -> CommonSpellings:
        return common_spellings(self.equivalences, replace(self, equivalences=(), by_speaker=True))

    def _each(self, texts: Sequence[str], speakers: Array) -> list[list[str]]:
        """The tokens of each text."""
        if not texts:
            return []
        if self.normalize not in READS_ACROSS_WORDS:
            # One call on the joined texts is much faster than a call for each.
            return list(map(self.split, self._normalized_text("\n".join(texts)).split("\n")))
        tokens: list[list[str]] = [[] for _ in texts]
        for speaker in np.unique(speakers):
            positions = np.flatnonzero(speakers == speaker).tolist()
            for index, token in self._as_running_text([texts[position] for position in positions]):
                tokens[positions[index]].append(token)
        return tokens

    def _as_running_text(self, texts: list[str]) -> list[tuple[int, str]]:
        """The tokens of the joined texts. Each is traced to its text by aligning with the texts taken one by one."""
        running = self._normalized("\n".join(texts))
        apart = [(index, token) for index, text in enumerate(texts) for token in self._normalized(text)] or [(0, "")]
        traced = []
        for step in Levenshtein.opcodes(*encode([token for _, token in apart], running)):
            last = max(step.src_end - 1, 0)
            for offset, token in enumerate(running[step.dest_start : step.dest_end]):
                text_index, _ = apart[min(step.src_start + offset, last)]
                traced.append((text_index, token))
        return traced


def running_text(speech: Speech) -> str:
    return "\n".join(speech.pieces.texts)


class Tokens:
    """One side's tokens in start order."""

    def __init__(self, speech: Speech, pieces: Pieces, by_piece: list[list[str]]) -> None:
        self.speech = speech
        self.pieces = pieces
        _, segments, self._start, self._end = pieces
        self.texts = list(chain.from_iterable(by_piece))
        self._sizes = np.fromiter(map(len, by_piece), np.int64, len(by_piece))
        self.segment: Array = segments.repeat(self._sizes)
        self.speaker: Array = speech.speaker[self.segment]
        self.ids: Array = np.zeros(0, np.uint32)

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def piece(self) -> Array:
        """Each token's index into `pieces`."""
        return np.arange(len(self._sizes)).repeat(self._sizes)

    @cached_property
    def streams(self) -> list[Array]:
        """The positions of each speaker's tokens."""
        ends = np.bincount(self.speaker, minlength=len(self.speech.labels)).cumsum().tolist()
        order = self.speaker.argsort(kind="stable")
        return [order[start:end] for start, end in pairwise([0, *ends])]

    def codes(self, positions: Array | slice = slice(None)) -> str:
        return as_codes(self.ids[positions])

    def intervals(self, collar: int) -> tuple[Array, Array]:
        """Each token's share of its segment by characters, widened by the collar on each side."""
        opens, closes = self._time_at(np.array([[0], [2]]), np.array([[-collar], [collar]]))
        return opens, closes

    def midpoints(self) -> Array:
        return self._time_at(1, 0)

    def _time_at(self, halves: Array | int, shift: Array | int) -> Array:
        """Each token's start, middle or end, for `halves` of 0, 1 or 2, plus `shift`. Columns give a row each."""
        lengths = np.fromiter(map(len, self.texts), np.int64, len(self))
        before = np.concatenate([[0], lengths.cumsum()])
        ends = self._sizes.cumsum()
        first, last = before[ends - self._sizes].repeat(self._sizes), before[ends].repeat(self._sizes)
        done, whole = 2 * (before[:-1] - first) + halves * lengths, 2 * (last - first)
        # Whole microseconds stay integers until the last step, so times that are equal compare as equal.
        step, rest = np.divmod((self._end - self._start).repeat(self._sizes), whole)
        carried, fraction = np.divmod(rest * done, whole)
        times: Array = (self._start.repeat(self._sizes) + shift + step * done + carried) + fraction / whole
        return times


def tokenize(reference: Speech, hypothesis: Speech, tokenizer: Tokenizer) -> tuple[Tokens, Tokens]:
    """Both sides, in one vocabulary."""
    said, heard = reference.pieces, hypothesis.pieces
    speakers = reference.speaker[said.segments], hypothesis.speaker[heard.segments]
    said_tokens, heard_tokens = tokenizer.each_of_both(said.texts, heard.texts, *speakers)
    sides = Tokens(reference, said, said_tokens), Tokens(hypothesis, heard, heard_tokens)
    for side, codes in zip(sides, encode(*(side.texts for side in sides)), strict=True):
        side.ids = as_ids(codes)
    return sides
