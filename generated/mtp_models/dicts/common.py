# Written by `make generate` from contracts/. Do not edit.


from typing import Literal, NotRequired, TypeAlias

from typing_extensions import TypedDict

Text: TypeAlias = str
"""
A string with a character that is not white space. It is never trimmed.
"""


Ratio: TypeAlias = float
"""
A fraction from 0 to 1.
"""


NonNegative: TypeAlias = float
"""
A number that is 0 or more.
"""


Count: TypeAlias = int
"""
A whole number that is 0 or more.
"""


Sha256: TypeAlias = str
"""
A SHA-256 digest in lower-case hex.
"""


Severity: TypeAlias = Literal["error", "warning"]
"""
An error makes the input invalid, or fails the result; a warning does not.
"""


class Finding(TypedDict):
    """
    One fault or warning, and its place.
    """

    system: NotRequired[str]
    """
    The system, if it is about one.
    """
    severity: Severity
    """
    How grave it is.
    """
    rule: Text
    """
    The stable id of the rule.
    """
    path: NotRequired[str | None]
    """
    The file; null if it is about none, or about the document that was validated.
    """
    pointer: NotRequired[str]
    """
    RFC 6901 pointer to the value, or to where a missing member belongs. Empty for the whole input.
    """
    line: int | None
    """
    Line in the file, from 1; null when it is not known.
    """
    column: NotRequired[int | None]
    """
    Column in characters, from 1; null when it is not known.
    """
    message: str
    """
    What is wrong and how to mend it. The wording may change between releases.
    """
