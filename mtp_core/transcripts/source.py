"""One input, in the views that formats ask for: bytes, text, lines or JSON. Each is made once, when first needed."""

import re
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import Any

from mtp_core.base.decoding import ZIP, file_text
from mtp_core.base.findings import refusal
from mtp_core.validation.documents import Document, read_document
from mtp_core.validation.non_json_values import scrubbed

_JSON_START = re.compile(r'\s*(\{\s*("|\}|\Z)|\[\s*([\[{"\]]|\Z))')
_JSON_VALUE = re.compile(r'"(?:[^"\\]|\\.?)*"?|true|false|null|NaN|\d[eE]')
_SAMPLE_SIZE = 200
"""How many lines or JSON rows format detection looks at."""

_MARKS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")


class Source:
    def __init__(self, data: bytes, path: str, encoding: str | None = None) -> None:
        self.data, self.path, self._encoding = data, path, encoding
        self.suffix = PurePath(path).suffix.lower()
        self.is_docx = data.startswith(ZIP)

    @cached_property
    def text(self) -> str:
        if self.is_docx:
            from mtp_core.base.docx import docx_text

            return docx_text(self.word_document)
        return file_text(self.data, self.path, self._encoding)

    @cached_property
    def word_document(self) -> Any:
        from mtp_core.base.docx import read_docx

        return read_docx(self.data, self.path)

    @cached_property
    def _visible_text(self) -> str:
        return without_direction_marks(self.text)

    @cached_property
    def lines(self) -> list[str]:
        """Each line, trimmed. Only LF ends one: `splitlines` would also split at characters that occur in speech."""
        return [line.strip() for line in self._visible_text.split("\n")]

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank."""
        return [line[0].rstrip() for line in islice(re.finditer(r"\S.*", self._visible_text), _SAMPLE_SIZE)]

    @cached_property
    def is_json(self) -> bool:
        """Speech such as `[[laughs]] so` opens like JSON too, but has words outside quotes and no key."""
        if not _JSON_START.match(self.text):
            return False
        start = self.text[:2_000]
        has_key = self.suffix in (".json", ".jsonl") or re.search(r"""["']\s*:|\{\s*\w+:""", start)
        return bool(has_key) or not re.search(r"[^\W\d]", _JSON_VALUE.sub("", start))

    @cached_property
    def json_text(self) -> str:
        """The text, with JSON Lines turned into one array in which every value keeps its line."""
        text = self.text.rstrip()
        if "\n" in text and len(self.head) > 1 and all(line[0] + line[-1] == "{}" for line in self.head[:2]):
            return "[" + re.sub(r"\}(?=[ \t]*\n\s*\{)", "},", text) + "]"
        return self.text

    @cached_property
    def document(self) -> Document:
        document = read_document(self.json_text.encode())
        if failure := document.failure:
            line = failure.text.count("\n", 0, failure.offset) + 1
            rule = "damaged" if failure.rule == "json-syntax" else failure.rule
            raise refusal(self.path, rule, failure.message, line)
        return document

    @cached_property
    def json(self) -> Any:
        if self.document.oddities.surrogates:
            return scrubbed(self.document.value)
        return self.document.value

    @property
    def members(self) -> dict[str, Any]:
        """The top-level JSON object, or an empty one for any other input."""
        if self.is_json and isinstance(self.json, dict):
            return self.json
        return {}

    def has_rows_with(self, *keys: str) -> bool:
        """Whether this is a JSON list, and one of its first objects has all the keys."""
        if not self.is_json or not isinstance(self.json, list):
            return False
        return any(isinstance(row, dict) and all(key in row for key in keys) for row in self.json[:_SAMPLE_SIZE])


def without_direction_marks(text: str) -> str:
    if text.isascii():
        return text
    return _MARKS.sub("", text)
