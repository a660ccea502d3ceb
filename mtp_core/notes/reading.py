"""Notes from a file or from memory, in any of their shapes."""

import json
from collections.abc import Mapping
from typing import Any

from mtp_core.notes.markdown import markdown_notes
from mtp_core.notes.rows import Notes, json_notes
from mtp_core.transcripts.draft import Draft
from mtp_core.transcripts.source import Source
from mtp_core.transcripts.texts import read_text


def read_notes(source: Any) -> Notes:
    source = source.to_document() if hasattr(source, "to_document") else source
    text = read_text(json.dumps(source, indent=1).encode() if isinstance(source, Mapping | list) else source)
    draft = Draft(Source(text.text.encode(), text.path), recording="")
    notes = json_notes(draft) if draft.source.is_json or draft.source.suffix == ".json" else markdown_notes(draft)
    notes.findings.extend(text.findings)
    return notes
