# Written by `make generate` from contracts/. Do not edit.

from __future__ import annotations

from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypeAliasType

from mtp_models._base import DocumentWithNulls, is_absent

Text = TypeAliasType("Text", str)
"""
A string with a character that is not white space. It is never trimmed.
"""


Ratio = TypeAliasType("Ratio", int | float)
"""
A fraction from 0 to 1.
"""


NonNegative = TypeAliasType("NonNegative", int | float)
"""
A number that is 0 or more.
"""


Count = TypeAliasType("Count", int)
"""
A whole number that is 0 or more.
"""


Sha256 = TypeAliasType("Sha256", str)
"""
A SHA-256 digest in lower-case hex.
"""


Severity = TypeAliasType("Severity", Literal["error", "warning"])
"""
An error makes the input invalid, or fails the result; a warning does not.
"""


class Finding(DocumentWithNulls):
    """
    One fault or warning, and its place.
    """

    system: Annotated[str | None, Field(exclude_if=is_absent)] = None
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
    path: str | None = None
    """
    The file; null if it is about none, or about the document that was validated.
    """
    pointer: Annotated[str | None, Field(exclude_if=is_absent)] = None
    """
    RFC 6901 pointer to the value, or to where a missing member belongs. Empty for the whole input.
    """
    line: int | None
    """
    Line in the file, from 1; null when it is not known.
    """
    column: int | None = None
    """
    Column in characters, from 1; null when it is not known.
    """
    message: str
    """
    What is wrong and how to mend it. The wording may change between releases.
    """
