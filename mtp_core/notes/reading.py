"""Notes from a file or from memory, in any of their shapes."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from mtp_core.notes.headings import HeadingMeanings, Headings
from mtp_core.notes.markdown import markdown_notes
from mtp_core.notes.rows import Notes, json_notes
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.texts import TextSource, read_text
from mtp_core.validation.documents import GeneratedModel

NotesSource: TypeAlias = TextSource | Mapping[str, object] | Sequence[object] | GeneratedModel
"""A path, an open file, bytes, parsed JSON or a generated model. A string is always a path."""


def read_notes(source: NotesSource, headings: HeadingMeanings | None = None) -> Notes:
    Headings(headings)
    content: Any = source
    if hasattr(content, "to_document"):
        content = content.to_document()
    if isinstance(content, Mapping | list):
        content = json.dumps(content, indent=1).encode()
    text = read_text(content)
    draft = Draft(Source(text.text.encode(), text.path), recording="")
    is_json = draft.source.is_json or draft.source.suffix == ".json"
    notes = json_notes(draft) if is_json else markdown_notes(draft)
    notes.findings.extend(text.findings)
    return notes
