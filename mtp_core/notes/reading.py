"""Notes from a file or from memory, in any of their shapes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from mtp_core.notes.headings import HeadingMeanings, Headings
from mtp_core.notes.outline import outline_notes
from mtp_core.notes.rows import Notes, json_notes, names_a_section
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.text_files import TextSource, read_bytes
from mtp_core.validation.documents import GeneratedModel

NotesSource: TypeAlias = TextSource | Mapping[str, object] | Sequence[object] | GeneratedModel
"""A path, an open file, bytes, parsed JSON or a generated model. A string is always a path."""


def read_notes(source: NotesSource, headings: HeadingMeanings | None = None, encoding: str | None = None) -> Notes:
    known = Headings(headings)
    content: Any = source
    if hasattr(content, "to_document"):
        content = content.to_document()
    if isinstance(content, Mapping | list):
        content = json.dumps(content, indent=1).encode()
    draft = Draft(Source(*read_bytes(content), encoding), recording="")
    if draft.source.is_docx:
        return _word_notes(draft, known)
    return _text_notes(draft, known)


def _word_notes(draft: Draft, headings: Headings) -> Notes:
    from mtp_core.notes.docx import word_lines

    lines = word_lines(draft.source.word_document, headings)
    if lines is None:
        draft.warn(1, "unknown-section", "the document's styles and tables cannot be read, so it is read as plain text")
    if lines is None or (lines and lines[0].text.startswith(("{", "#", "```"))):
        # JSON and Markdown get pasted into Word too.
        return _text_notes(draft, headings)
    return outline_notes(lines, draft, headings)


def _text_notes(draft: Draft, headings: Headings) -> Notes:
    source = draft.source
    if source.is_json or (source.suffix == ".json" and "```" not in source.text):
        return json_notes(draft, headings.own_meaning)

    from mtp_core.notes.markdown import markdown_lines

    lines, fenced_json = markdown_lines(source.text, source.path)
    parts = []
    for number, text in fenced_json:
        if names_a_section(text, headings.own_meaning) or not lines:
            # The empty lines keep each finding at its place in the file.
            fenced = Source(("\n" * number + text).encode(), source.path)
            parts.append(json_notes(Draft(fenced, recording=""), headings.own_meaning))
        else:
            draft.warn(number, "unknown-section", "this JSON has none of the five sections, and is not scored")
    parts.insert(0, outline_notes(lines, draft, headings))
    return Notes(
        [row for part in parts for row in part.rows],
        frozenset(section for part in parts for section in part.sections),
        source.path,
        [finding for part in parts for finding in part.findings],
    )
