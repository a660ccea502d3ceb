"""Telling `Name: speech` from speech that holds a colon."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

Labelled = tuple[str | None, str]

_LONGEST_NAME = 64
_MOST_WORDS = 6
_PARTICLES = frozenset(
    "af al and ap av ben bin bint binti da das de degli dei del della den der des di do dos du e el i ibn la las "
    "le los of te ten ter van vom von y zu zur".split()
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_BRACKETED_LABEL = re.compile(r"\[([^\[\]]+)\]:(?:\s|$)")
_COLON = re.compile(r":(?:\s|$)")


def looks_like_name(text: str) -> bool:
    words = _BRACKETS.sub(" ", text).split()
    if len(text) > _LONGEST_NAME or len(words) > _MOST_WORDS or "?" in text or "!" in text:
        return False
    names = [word for word in words if word not in _PARTICLES]
    return bool(names or not words) and not any(word.islower() for word in names)


def split_prefix(text: str, longest: int = _LONGEST_NAME) -> Labelled:
    """What could be a name, and the speech after it."""
    colon = _COLON.search(text, 0, longest + 2)
    if not colon or not 0 < colon.start() <= longest:
        return None, text
    name = text[: colon.start()]
    if "?" in name or "!" in name or "\n" in name:
        return None, text
    return name.strip(), text[colon.end() :]


def is_speaker(name: str, count: int) -> bool:
    return count > 1 or looks_like_name(name)


def split_labels(
    texts: Sequence[str], is_name: Callable[[str, int], bool] = is_speaker, longest: int = _LONGEST_NAME
) -> list[Labelled]:
    """The speaker and the speech of each text. `is_name` is given a prefix and how many texts it opens."""
    parts = [split_prefix(text, longest) for text in texts]
    counts = Counter(name for name, _ in parts if name)
    names = {name for name, count in counts.items() if is_name(name, count)}
    # `Thanks:` alone is speech, unless it is someone who speaks elsewhere.
    names &= {name for name, speech in parts if speech.strip()}
    for index, (name, _) in enumerate(parts):
        if name not in names:
            parts[index] = (None, texts[index])
    return parts


def split_bracketed_labels(texts: Sequence[str]) -> list[Labelled] | None:
    """As `split_labels` for `[LABEL]: speech`, or None if that is not how these texts name speakers."""
    matches = [_BRACKETED_LABEL.match(text) for text in texts]
    bracketed = len(matches) - matches.count(None)
    if not bracketed or bracketed * 2 < sum(name is not None for name, _ in split_labels(texts)):
        return None
    parts: list[Labelled] = []
    for match, text in zip(matches, texts, strict=True):
        if match:
            parts.append((match[1].strip(), text[match.end() :]))
        else:
            parts.append((None, text))
    return parts
