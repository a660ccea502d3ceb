"""Notes from a file or from memory, in any of their shapes."""

import json
import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from mtp_core.notes.headings import HeadingMeanings, Headings
from mtp_core.notes.lines import Line
from mtp_core.notes.outline import outline_notes
from mtp_core.notes.rows import LeftOut, Notes, json_notes, names_a_section
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.text_files import TextSource, read_bytes
from mtp_core.validation.documents import GeneratedModel

NotesSource: TypeAlias = TextSource | Mapping[str, object] | Sequence[object] | GeneratedModel
"""A path, an open file, bytes, parsed JSON or a generated model. A string is always a path."""

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"?')


def read_notes(
    source: NotesSource,
    headings: HeadingMeanings | None = None,
    encoding: str | None = None,
    speakers: Collection[str] = (),
) -> Notes:
    """`speakers` are the meeting's. Such a name before a sentence says who said it, and is no title."""
    content: Any = source
    if hasattr(content, "to_document"):
        content = content.to_document()
    if isinstance(content, Mapping | list):
        content = json.dumps(content, indent=1).encode()
    reader = _Reader(Draft(Source(*read_bytes(content), encoding), recording=""), Headings(headings), speakers)
    parts = reader.word() if reader.draft.source.is_docx else reader.text()
    left_out = [left for part in parts for left in part.left_out]
    return Notes(
        [row for part in parts for row in part.rows],
        frozenset(section for part in parts for section in part.sections),
        reader.draft.source.path,
        [finding for part in parts for finding in part.findings],
        sorted(left_out, key=lambda left: left.line or math.inf),
    )


class _Reader(NamedTuple):
    """Each method gives the parts of one file."""

    draft: Draft
    headings: Headings
    speakers: Collection[str]

    def word(self) -> list[Notes]:
        from mtp_core.base.docx import docx_margins
        from mtp_core.notes.docx import word_lines

        source = self.draft.source
        lines = word_lines(source.word_document, self.headings)
        margins = Notes(left_out=[LeftOut(None, text, "margin") for text in docx_margins(source.data, source.path)])
        if lines is None:
            message = "the document's styles and tables cannot be read, so it is read as plain text"
            self.draft.warn(1, "unknown-section", message)
        # JSON and Markdown get pasted into Word too.
        if lines is None or (lines and lines[0].text.startswith(("{", "#", "```", "**"))):
            return [*self.text(), margins]
        return [self._outline(lines), margins]

    def text(self) -> list[Notes]:
        source = self.draft.source
        if source.is_json or (source.suffix == ".json" and "```" not in source.text):
            return [json_notes(self.draft, self.headings.own_meaning)]
        if source.text.lstrip().startswith("<") or source.suffix in (".html", ".htm"):
            from mtp_core.notes.html import is_html

            if is_html(source.text, source.suffix):
                return self._html()
        return self._markdown()

    def _html(self) -> list[Notes]:
        from mtp_core.notes.docx import word_lines
        from mtp_core.notes.html import html_document

        document, margins = html_document(self.draft.source.text)
        lines = word_lines(document, self.headings)
        if lines is None:
            raise self.draft.refusal(1, "input-limit", "the page's tables are nested too deeply")
        return [self._outline(lines), Notes(left_out=margins)]

    def _markdown(self) -> list[Notes]:
        from mtp_core.notes.markdown import read_markdown

        source = self.draft.source
        markdown = read_markdown(source.text, source.path)
        parts = [self._outline(markdown.lines), Notes(left_out=markdown.margins)]
        for number, text in markdown.fenced_json:
            if names_a_section(text, self.headings.own_meaning) or not markdown.lines:
                # The empty lines keep each finding at its place in the file.
                fenced = Source(("\n" * number + text).encode(), source.path)
                parts.append(json_notes(Draft(fenced, recording=""), self.headings.own_meaning))
            else:
                lines = enumerate(text.split("\n"), number + 1)
                quoted = [LeftOut(at, part, "margin") for at, line in lines for part in _QUOTED.findall(line)]
                parts.append(Notes(left_out=[left for left in quoted if left.text]))
        return parts

    def _outline(self, lines: list[Line]) -> Notes:
        return outline_notes(lines, self.draft, self.headings, self.speakers)
