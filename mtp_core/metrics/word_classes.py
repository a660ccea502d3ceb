"""The words whose errors change a meaning most: numbers, negations and people's names."""

import re
from functools import lru_cache

from mtp_core.metrics.basic import without_punctuation

_NUMBER_WORDS = frozenset(
    """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion trillion
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth fifteenth
    sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth
    ninetieth hundredth thousandth millionth
    """.split()
)
_NEGATIONS = frozenset(
    """
    no not nope never none nobody nothing nowhere neither nor without cannot dunno aint arent cant couldnt didnt doesnt
    dont hadnt hasnt havent isnt mightnt mustnt neednt shant shouldnt wasnt werent wont wouldnt
    """.split()
)
_NOT_NAMES = frozenset(
    """
    agent all analyst and assistant attendee audience caller chair channel client clinician conference customer doctor
    dr everyone female guest host interviewee interviewer iphone ipad male man manager me meeting miss moderator mr mrs
    ms nurse of operator other others participant patient person presenter prof professor room speaker student teacher
    the them unidentified unknown user woman you
    """.split()
)
"""Roles, titles and devices, which a speaker's label may hold in place of a name or beside it."""
_PLACEHOLDER = re.compile(
    r"(?:(?:speaker|spkr?|channel|ch|s|ref|participant|person|guest|unknown)[\s_-]*)?(?:\d+|[a-z])|unknown",
    re.IGNORECASE,
)
_LETTERS = re.compile(r"[^\W\d_]+")
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]|@\S+|\s[-–|]\s.*")


@lru_cache(maxsize=2**16)
def is_number(token: str, written: str) -> bool:
    """The written word must be one too, since Whisper's normaliser turns the `Oh` of `Oh, well` into `0`."""
    parts = _LETTERS.findall(written.casefold())
    spelled = [part for part in parts if part in _NUMBER_WORDS]
    if not spelled and not any(map(str.isdigit, written)):
        return False
    return any(map(str.isdigit, token)) or without_punctuation(token) in (*spelled, "".join(spelled) or None)


@lru_cache(maxsize=2**16)
def is_negation(token: str) -> bool:
    return without_punctuation(token) in _NEGATIONS


def is_placeholder(label: str | None) -> bool:
    """Whether it is a label such as `SPEAKER_01`, which stands for another person in each recording."""
    return label is None or bool(_PLACEHOLDER.fullmatch(label))


def names_in(label: str | None) -> list[str]:
    """`Dr. Ann Lee (Acme)` holds `Ann` and `Lee`."""
    if label is None or is_placeholder(label):
        return []
    words = [word.strip(".") for word in re.split(r"[\s_,]+", _ASIDE.sub(" ", label))]
    return [
        word
        for word in words
        if len(word) > 1 and word.casefold() not in _NOT_NAMES and not any(map(str.isdigit, word))
    ]
