"""A normalised word, with what is needed to recognise it in another spelling."""

from dataclasses import dataclass


@dataclass(slots=True)
class Word:
    text: str
    """What is compared."""
    line: int
    written: str = ""
    """The word before it was normalised, in its own case. It is empty for an amount of several words."""
    mark: str = ""
    """The punctuation between the word before and this one."""
    readings: tuple[str, ...] = ()
    """The normalised words that an ambiguous word may stand for, such as `is` and `has` for `'s`."""
    digits: str = ""
    """What a spelled-out number gives to a longer one that is read in groups, as in `four oh five`."""
