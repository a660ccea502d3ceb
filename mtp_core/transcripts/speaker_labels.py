"""Telling `Name: speech` from speech that holds a colon."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

Labelled = tuple[str | None, str]

BOLD_NAME = re.compile(r"(?:\*\*|__)(.{1,80}?)(?::\s?(?:\*\*|__)|(?:\*\*|__):)\s*")
SPEAKER_TAG = re.compile(r"[(\[](speaker[ _]?(?:\d+|\?)|speaker[ _][a-z])[)\]]:?\s*", re.IGNORECASE)

_LONGEST_NAME = 64
_MOST_WORDS = 6
_PARTICLES = frozenset(
    "af al and ap av ben bin bint binti da das de degli dei del della den der des di do dos du e el i ibn la las "
    "le los of te ten ter van vom von y zu zur".split()
)
_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_BRACKETED_LABEL = re.compile(r"\[([^\[\]]+)\]:(?:\s|$)")
# What people say before a colon.
_LEAD_IN = re.compile(
    r"Note|Warning|Reminder|Example|Remember|Look|Listen|First|Second|Third|Finally|Also|Again|So|Well|Okay|OK|Yes|No"
    r"|Update|Important|Problem|Result|Tip|Quote|(?:Step|Option|Point|Number|Item) \d+"
)
_PLAIN_WORD = re.compile(r"(?!Speaker)[A-ZÀ-Þ][a-zß-ÿ]+(?: \w)?")
_OPENING_TEXTS = 3
_COLON = re.compile(r":(?:\s|$)")
# Where this share of the texts has a label, a prefix that is not written like a name is one too.
_NEARLY_ALL = 0.9
_MOST_WORDS_IN_A_SHORT_FILE = 3
_SHORT_FILE = 20
_IN_JOB_TITLES = frozenset({"at", "for", "from", "in", "the"})
_FEWEST_TURNS_OF_A_DOUBLE_NAME = 3


def looks_like_name(text: str) -> bool:
    words = _BRACKETS.sub(" ", text).split()
    if len(text) > _LONGEST_NAME or len(words) > _MOST_WORDS or "?" in text or "!" in text:
        return False
    names = [word for word in words if word not in _PARTICLES]
    return bool(names or not words) and not any(word.islower() for word in names)


def split_prefix(text: str, longest: int = _LONGEST_NAME) -> Labelled:
    """What could be a name, and the speech after it."""
    if text.startswith(("**", "__")) and (bold := BOLD_NAME.match(text)):
        return bold[1].strip(), text[bold.end() :]
    colon = _COLON.search(text, 0, longest + 2)
    if not colon or not 0 < colon.start() <= longest:
        return None, text
    name = text[: colon.start()]
    if "?" in name or "!" in name or "\n" in name:
        return None, text
    return name.strip(), text[colon.end() :]


def is_speaker(name: str, count: int) -> bool:
    return count > 1 or (looks_like_name(name) and not _LEAD_IN.fullmatch(name))


def split_labels(
    texts: Sequence[str], is_name: Callable[[str, int], bool] | None = None, longest: int = _LONGEST_NAME
) -> list[Labelled]:
    """The speaker and the speech of each text. `is_name` is given a prefix and how many texts it opens."""
    parts = [split_prefix(text, longest) for text in texts]
    counts = Counter(name for name, _ in parts if name)
    names = {name for name, count in counts.items() if (is_name or is_speaker)(name, count)}
    if is_name is None and len(names) < len(counts):
        names |= _names_by_layout(texts, parts, names)
    # `Thanks:` alone is speech, unless it is someone who speaks elsewhere.
    names &= {name for name, speech in parts if speech.strip()}
    if is_name is None and _are_only_spoken(parts, names, counts):
        names = set()
    for index, (name, _) in enumerate(parts):
        if name not in names:
            parts[index] = (None, texts[index])
    if is_name is None:
        _extend_names_with_colons(parts)
    return parts


def _are_only_spoken(parts: list[Labelled], names: set[str], counts: Counter[str]) -> bool:
    """A file that names its speakers does so from the start, or often. `Plan A:` and `Plan B:` halfway are speech."""
    if not names or any(name in names for name, _ in parts[:_OPENING_TEXTS]):
        return False
    is_rare = 3 * sum(counts[name] for name in names) <= len(parts)
    return is_rare and all(
        _LEAD_IN.fullmatch(name) or (counts[name] == 1 and _PLAIN_WORD.fullmatch(name)) for name in names
    )


def split_if_mostly_labelled(texts: Sequence[str]) -> list[Labelled] | None:
    """For a format that names nobody, where `Note: …` is speech. A program that adds speakers labels most texts."""
    parts = split_bracketed_labels(texts) or split_labels(texts)
    named = sum(name is not None for name, _ in parts)
    if named > 1 and 2 * named > len(parts):
        return parts
    return None


def second_labels(parts: Sequence[Labelled]) -> dict[str, dict[int, Labelled]]:
    """For each speaker whose every text opens with another name: those texts by position, split at that name."""
    seconds: dict[str, dict[int, Labelled]] = defaultdict(dict)
    plain: set[str] = set()
    for index, (name, speech) in enumerate(parts):
        if name is None or name in plain:
            continue
        second, rest = split_prefix(speech)
        if second and rest.strip() and looks_like_name(second):
            seconds[name][index] = (second, rest)
        else:
            plain.add(name)
    return {name: texts for name, texts in seconds.items() if name not in plain}


def _extend_names_with_colons(parts: list[Labelled]) -> None:
    """`Room 3: Boardroom` is one name, if `Room 3` never speaks without a second label and each of those recurs."""
    for name, texts in second_labels(parts).items():
        counts = Counter(second for second, _ in texts.values())
        if min(counts.values()) >= _FEWEST_TURNS_OF_A_DOUBLE_NAME:
            for index, (second, speech) in texts.items():
                parts[index] = (f"{name}: {second}", speech)


def is_nearly_all(count: int, total: int) -> bool:
    return count >= _NEARLY_ALL * total


def _names_by_layout(texts: Sequence[str], parts: list[Labelled], sure_names: set[str]) -> set[str]:
    """The prefixes that only the layout shows to be names: bold ones, and short ones where every text has a label."""
    names = {name for text, (name, _) in zip(texts, parts, strict=True) if name and BOLD_NAME.match(text)}
    prefixes = [name for name, _ in parts if name]
    is_labelled_throughout = is_nearly_all(len(prefixes), sum(map(bool, texts)))
    has_sure_names = 3 * sum(name in sure_names for name in prefixes) >= len(prefixes)
    are_single_words = len(prefixes) > 1 and not any(" " in name for name in prefixes)
    if is_labelled_throughout and (has_sure_names or are_single_words):
        most_words = _MOST_WORDS
        if len(texts) < _SHORT_FILE:
            most_words = _MOST_WORDS_IN_A_SHORT_FILE
        names.update(name for name in set(prefixes) if len(_BRACKETS.sub(" ", name).split()) <= most_words)
        names.update(filter(_is_capitalised, set(prefixes)))
    return {name for name in names if not _LEAD_IN.fullmatch(name)}


def _is_capitalised(prefix: str) -> bool:
    """As a name with a job title is, however long."""
    words = _BRACKETS.sub(" ", prefix).split()
    return not any(word.islower() and word not in _PARTICLES and word not in _IN_JOB_TITLES for word in words)


def _split_speaker_tags(texts: Sequence[str]) -> list[Labelled] | None:
    """For `(speaker 0) speech` and `[speaker 0] speech`, or None if that is not how these texts name speakers.

    A tag holds until the next one, because Deepgram writes it only where the speaker changes.
    """
    tags = [SPEAKER_TAG.match(text) for text in texts]
    tagged = len(tags) - tags.count(None)
    if not tagged or tagged * 2 < sum(name is not None for name, _ in split_labels(texts)):
        return None
    if all(":" in tag[0] and tag[0].startswith("[") for tag in tags if tag):
        return None  # WhisperX's labels, which do not carry on.
    parts: list[Labelled] = []
    speaker = None
    for tag, text in zip(tags, texts, strict=True):
        if tag:
            # The number alone is the label that whisper.cpp and Deepgram give in their JSON.
            speaker = tag[1].removeprefix("speaker ")
            if speaker.endswith("?"):
                speaker = None
            text = text[tag.end() :]
        parts.append((speaker, text))
    return parts


def split_bracketed_labels(texts: Sequence[str]) -> list[Labelled] | None:
    """As `split_labels` for `[LABEL]: speech` and speaker tags, or None if the texts name speakers in neither way."""
    if not any(text.startswith(("[", "(")) for text in texts):
        return None
    if tagged := _split_speaker_tags(texts):
        return tagged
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
