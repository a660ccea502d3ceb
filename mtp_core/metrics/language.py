"""Telling which references are English, and which are in a script that puts no spaces between words."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

_ENGLISH = frozenset(
    """
    the and of that you it this with have they what she his him her our your their them there these those who which
    when where why how not but from were been being are has had does did can could would should shall might must
    about after again any because before between both each every few into more most much many now off only other out
    own same some such than then through too under until up very while yes yeah yep please thank thanks hello sorry
    right well good great new old next last first know think see get got go make made take say said need needs look
    come give tell work let keep find use try ask call put mean feel people thing things time day days week weeks
    year years month way today tomorrow yesterday here maybe still back down little lot sure gonna wanna if my
    one two three four five seven eight nine eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen
    nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand percent
    dont im ive youre thats its cant didnt doesnt isnt
    """.split()
)
"""Common in English, and rare in other languages."""
_SHARED = frozenset(
    """
    a i in is to we on so no do me he be by at as an or for all was will also just like want over us am okay ok
    um uh er eh ah oh hi ten six zero million dollars mr café cafés cliché fiancé fiancée naïve résumé
    """.split()
)
"""Common in English, and as common in some other language."""
_FOREIGN = frozenset(
    """
    der die das den dem des ein eine einen einem einer und ist sind nicht ich du wir sie ihr es uns mit auf aus bei
    zu zum zur von vom nach auch aber oder wenn dass wie wer wo ja nein noch schon nur sehr haben habe wird werden
    kann muss sich mir mich heute morgen gut guten danke bitte hier jetzt zwei drei vier uhr kommt geht gibt alles
    el la los las un una uno unos del al y que de en por para con su sus se lo le les mi tu yo nos muy pero como
    cuando donde esta este esto eso hola gracias bueno buenos buenas bien tengo tiene vamos hoy dos tres cinco
    et est sont je il ils elle nous vous ce cette ces une au aux dans sur avec pas ne qui mais ou oui merci
    bonjour tout tous mon votre notre suis avons fait deux trois cest euh
    di che gli della delle nel sono anche questo grazie ciao ho uma os da ao na em eu ele ela muito mais obrigado foi
    tem sim het een van ik niet dat zijn voor maar ook wij naar heb hebben heeft dit deze goed wat nog bij
    moet geen wordt och og att jag jeg det inte ikke som har av af ett vi hej tack takk nej skal kan med fra eller
    nie jest tak czy jak ale jsem jsou od sa ei ole kun ovat olen az egy nem hogy bir bu ve evet ama ile
    yang ini itu tidak saya kita kami untuk dengan akan ada dari ang mga ng ako ito ya wa kwa ni katika
    hai hain nahi kya mein ki ka ke ko aur
    """.split()
)
"""The commonest words of other languages in Latin letters, save those that are common in English."""
_ENGLISH_SPELLING = re.compile(r"n't$|'(?:re|ve|ll|s|m|d)$|^wh|ght|[^aeiou]ly$|[b-df-hj-np-tv-z]{2}ed$|ould|tch")
_FOREIGN_SPELLING = re.compile(
    r"^(?:[cdjlmnst]|qu)'|(?:[aiouj]|ung|[gdlr]en|ig)$|aa|ii|uu|ij|[cs]z|[jv][^aeiouy]|[^aeiou]k[^aeis]|.sch"
)
_LATIN = re.compile(r"[a-zß-ɏḁ-ỿ']+")
_NO_LETTERS = re.compile(r"^[\W\d_]+|[\W\d_]+$")

_EXCERPTS = 20
_EXCERPT_LENGTH = 150
_ENOUGH_WORDS = 25
"""For a recording to be judged alone."""
_LEAST_ENGLISH = 0.1
"""Of the words. In spoken English it is about 0.45."""
_STRAY_FOREIGN = 0.03
"""Of the words. English has so many names and loans, and other languages have 0.2 or more."""
_LEAST_AGREEMENT = 0.9

_CHARACTERS = (
    "\u0e00-\u0fff"  # Thai, Lao and Tibetan
    "\u1000-\u109f\u1780-\u17ff"  # Myanmar and Khmer
    "\u3005-\u3007\u3040-\u30ff\u31f0-\u31ff\uff66-\uff9f\u3100-\u312f"  # Kana and Bopomofo
    "\u2e80-\u2fdf\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"  # Han
)
# These are slow to compile, and most texts never need them.
UNSPACED = f"[{_CHARACTERS}]"
_WORD = rf"[{_CHARACTERS}]|[^\s{_CHARACTERS}]+"
_SPACE_BESIDE = f" (?:(?=[{_CHARACTERS}])|(?<=[{_CHARACTERS}] ))"
_WIDE_MARK = re.compile(r"[。、！？；（）「」『』《》【】・]|[，：](?:(?<!\d.)|(?!\d))")


class _Evidence(NamedTuple):
    words: int
    english: float
    foreign: float

    @property
    def is_english(self) -> bool:
        if self.foreign < max(0.5, _STRAY_FOREIGN * self.words):
            return True
        return self.english >= max(2 * self.foreign, _LEAST_ENGLISH * self.words)

    @property
    def is_clear(self) -> bool:
        if self.is_english:
            return self.english >= 2
        return self.foreign >= 2 and self.foreign >= 2 * self.english


def are_english(recordings: Sequence[Sequence[str]]) -> list[bool]:
    """For the segments of each recording. A recording that says too little has the language of the others."""
    found = [_evidence(_sample(texts)) for texts in recordings]
    votes = Counter(evidence.is_english for evidence in found if evidence.is_clear)
    usual = votes[True] > votes[False]
    if not votes:
        usual = _evidence(_sample([text for texts in recordings for text in texts])).is_english
    # Among thousands of short utterances, a few are only names that look foreign.
    is_one_language = votes[usual] >= _LEAST_AGREEMENT * votes.total()

    def decide(evidence: _Evidence) -> bool:
        if evidence.words >= _ENOUGH_WORDS:
            return evidence.is_english
        if evidence.is_clear and not (is_one_language and max(evidence.english, evidence.foreign) < 4):
            return evidence.is_english
        if is_one_language or evidence.english == evidence.foreign:
            return usual
        return evidence.is_english

    return list(map(decide, found))


def _sample(texts: Sequence[str]) -> list[str]:
    """Words from all through the recording, since a meeting may open in another language."""
    text = " ".join(texts)
    if len(text) <= _EXCERPTS * _EXCERPT_LENGTH:
        return mixed_words(text)
    starts = range(0, len(text), len(text) // _EXCERPTS)
    return [word for start in starts for word in mixed_words(text[start : start + _EXCERPT_LENGTH])[1:-1]]


def _evidence(words: list[str]) -> _Evidence:
    weights = [weight for weight in map(_weights, words) if weight]
    return _Evidence(len(weights), sum(english for english, _ in weights), sum(foreign for _, foreign in weights))


@lru_cache(maxsize=2**15)
def _weights(written: str) -> tuple[float, float] | None:
    """How much a word speaks for English, and for another language. None for a number or a mark."""
    bare = _NO_LETTERS.sub("", written.replace("’", "'"))
    if not bare:
        return None
    word = bare.lower()
    if word in _ENGLISH:
        return 1, 0
    if word in _SHARED:
        return 0.25, 0
    if word in _FOREIGN:
        return 0, 1
    if not word.isascii() and not _LATIN.search(word):
        return 0, 1
    # A capital may open a name, which says little of the language around it.
    weight = 1 if bare.islower() else 0.25
    if not word.isascii():
        return 0, weight
    if _FOREIGN_SPELLING.search(word):
        return 0, 0.4 * weight
    if _ENGLISH_SPELLING.search(word):
        return 0.5, 0
    return 0, 0


def has_unspaced_script(text: str) -> bool:
    return not text.isascii() and bool(re.search(UNSPACED, text))


def mixed_words(text: str) -> list[str]:
    """`明天review这个` has five."""
    if text.isascii():
        return text.split()
    return re.findall(_WORD, text)


def mixed_text(words: Iterable[str]) -> str:
    """The words, with spaces only where their script has them."""
    return re.sub(_SPACE_BESIDE, "", " ".join(words))


def with_spaced_marks(text: str) -> str:
    """A full-width mark has its space built in. Deleting it would join two English words."""
    return _WIDE_MARK.sub(r"\g<0> ", text)
