"""The names, speech and times of meetings, with the oddities that real ones have."""

from mtp_core.strategies.choices import Choices

NAMES = (
    "Ann",
    "Ann Lee",
    "Bo Okafor",
    "José Núñez",
    "Lee, Ann",
    "李明",
    "Dr. Niamh O'Hara-Byrne",
    "Sam Park (they/them)",
    "Joost van der Berg",
    "Ольга Петрова",
    "Speaker 2",
    "R&D | Room 4",
    "Novak, Ivo [Finance]",
    "+1 555-010-0199",
    "ANN LEE",
    "Zoë’s iPhone",
    "محمد علي",
    'Robert "Bob" Diaz',
    "Studio B:2",
    "Mia 🌻",
    "Alexandra Featherstone (Northwind Traders)",
    "Rene\u0301e Roy",
)
_PLAIN_WORDS = ("yes", "we", "ship", "the", "budget", "Friday.", "Okay,", "right?", "I'll", "send", "it", "Thanks!")
_ODD_WORDS = (
    *("42", "0", "10:30", "3.5", "1,200", "$18.50", "50%", "R&D", "follow-up", "and/or", "#3", "a;b", "C:\\temp"),
    *('"done"', "it’s", "café", "cafe\u0301", "Straße", "明天见", "привет", "שלום", "👍", "NOTE", "WEBVTT", "null"),
    *("-", "...", "https://example.com/a?b=1"),
)
_MONOLOGUE_WORDS = 70
_SECOND, _MINUTE, _HOUR = 1000, 60_000, 3_600_000
# In binary floating point, 1000 times each of these numbers of seconds is just below the whole number.
_INEXACT_MS = (1005, 2010, 4020, 8030, 16_060, 32_120, 64_100)


def word(choices: Choices) -> str:
    return choices.pick(_ODD_WORDS if choices.chance(0.3) else _PLAIN_WORDS)


def words(choices: Choices) -> list[str]:
    if choices.chance(0.07):  # In a cue file, this looks like the next cue's id.
        return [choices.pick(("42", "2", "2026"))]
    if choices.chance(0.02):  # Longer than a column of 255 characters.
        bulk = choices.in_bulk()
        return [word(bulk) for _ in range(_MONOLOGUE_WORDS)]
    return choices.several(lambda: word(choices), 1, 8, more=0.65)


def moment_ms(choices: Choices) -> int:
    """An offset into a recording: mostly early, often at a boundary, sometimes many hours in."""
    base = choices.pick((0, 0, 0, 0, 55 * _SECOND, 10 * _MINUTE, _HOUR - 5 * _SECOND, _HOUR, 10 * _HOUR, 25 * _HOUR))
    return base + length_ms(choices, least=0)


def length_ms(choices: Choices, *, least: int = 1) -> int:
    kind = choices.pick(("round", "any", "any", "any", "inexact", "short"))
    if kind == "round":
        return choices.number(least, 10) * _SECOND
    if kind == "inexact":
        return choices.pick(_INEXACT_MS)
    return choices.number(least, 99 if kind == "short" else 9999)
