"""The bundled contracts: listing them, recognising their documents, and reading what they state."""

import difflib
import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import mtp_models
from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice, closest
from mtp_core.validation.portable import portable
from mtp_core.validation.routes import Route, annotations
from mtp_models.dicts.common import Severity

MANIFEST = "proof_manifest"
ARTIFACT = "meeting_artifact"
CAPTURE_LOG = "capture_log"
SPEAKER_LOG = "speaker_log"
LOGS = {CAPTURE_LOG: "CaptureEventName", SPEAKER_LOG: "SpeakerEventName"}
"""Each kind of log, with the definition that lists its events."""

_FOLDER = Path(mtp_models.__file__).with_name("schemas")
_ENOUGH_SHARED_MEMBERS = 3
_EVENTS_TO_DETECT = 100
_SUBSCHEMA_KEYWORDS = ("items", "contains", "not", "if", "then", "else", "additionalProperties")


def list_contracts() -> dict[str, str]:
    """The name of each contract, with its description."""
    return {name: entry["description"] for name, entry in _index().items()}


def load_schema(name: str, *, annotated: bool = False) -> JsonObject:
    """A contract as a self-contained JSON Schema. Each call returns a new copy.

    Args:
        name: One of the names that `list_contracts` gives.
        annotated: Keep mtp's `x-` keywords and the `$schema`, which some tools refuse.
    """
    check_choice("contract", name, _index())
    schema: JsonObject = json.loads((_FOLDER / f"{name}.schema.json").read_bytes())
    return schema if annotated else portable(schema)


class _Resemblance(NamedTuple):
    """How much a document looks like those of a contract. The fields are compared in order."""

    has_marker_value: bool
    share_of_required_members: float
    marker_similarity: float


def detect_contract(document: Any) -> str | None:
    """The contract that the document resembles most. The document need not be valid."""
    if not isinstance(document, dict):
        return None
    candidates = {}
    for name, entry in _index().items():
        if "marker" in entry and (resemblance := _resemblance(document, name, entry)):
            candidates[name] = resemblance
    best = max(candidates, key=lambda name: candidates[name], default=None)
    is_marked = best is not None and candidates[best].has_marker_value
    if not is_marked and lists_claims(document) and document.keys() & {"product", "recompute"}:
        return MANIFEST
    if best is None or is_marked:
        return best
    # Some contracts require the same members, and differ only in their rows.
    alike = [name for name, resemblance in candidates.items() if resemblance[:2] == candidates[best][:2]]
    if len(alike) == 1:
        return best
    return max(alike, key=lambda name: (_members_shared_by_rows(document, name), candidates[name]))


def _members_shared_by_rows(document: JsonObject, name: str) -> int:
    """How many required members the first row of each list has."""
    shared = 0
    for member, schema in get_contract(name).root.get("properties", {}).items():
        rows = document.get(member)
        if isinstance(rows, list) and rows and isinstance(rows[0], dict):
            shared += len(rows[0].keys() & schema.get("items", {}).get("required", ()))
    return shared


def lists_claims(manifest: JsonObject) -> bool:
    """Whether it is of the scoped lane. The other lanes allow unknown members, so one of theirs may have `claims`."""
    if "parity_matrix" in manifest:
        return False
    return "claims" in manifest or {"product", "recompute"} <= manifest.keys()


def _resemblance(document: JsonObject, name: str, entry: JsonObject) -> _Resemblance | None:
    """A marker is the member that names a document's format, such as `kind`."""
    marker, expected, required = entry["marker"], entry["value"], entry["required"]
    given = document.get(marker)
    has_marker_value = bool(expected) and given == expected
    # A manifest's marker has no fixed value, so its presence is enough.
    is_marked = has_marker_value or (name == MANIFEST and marker in document)
    shared = len(document.keys() & required)
    if not is_marked and shared < min(_ENOUGH_SHARED_MEMBERS, len(required)):
        return None
    similarity = 0.0
    if has_marker_value:
        similarity = 1.0
    elif type(given) is str:
        similarity = difflib.SequenceMatcher(None, given[:100], expected or "").ratio()
    return _Resemblance(has_marker_value, shared / len(required), similarity)


def detect_log(events: Any) -> str | None:
    """The kind of log that most of these events belong to. A misspelt event has half a vote."""
    if not isinstance(events, list):
        return None
    names = [row.get("event") for row in events[:_EVENTS_TO_DETECT] if isinstance(row, dict)]
    if not names:
        return None
    votes = dict.fromkeys(LOGS, 0.0)
    for log, definition in LOGS.items():
        known = get_contract(log).vocabulary(definition)
        for name in names:
            if name in known:
                votes[log] += 1
            elif closest(name, known):
                votes[log] += 0.5
    if not any(votes.values()):
        return None
    return max(votes, key=lambda log: votes[log])


class Contract:
    """One bundled schema, with its rules and annotations."""

    has_warnings = True
    """Whether `root` has the `x-warn` subschemas."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._schema = load_schema(name, annotated=True)
        self.rules: dict[str, JsonObject] = self._schema["x-rules"]
        self._marks: dict[str, list[tuple[Route, Any]]] = {}

    @cached_property
    def root(self) -> JsonObject:
        """The schema that the engines run: no references, warnings switched on, every node with its rule ids."""
        return self._inline(self._schema, {})

    def definition(self, name: str) -> JsonObject:
        return self._inline(self._schema["$defs"][name], {})

    def vocabulary(self, name: str) -> list[str]:
        """The values of an enumeration, or the members of an object."""
        definition = self._schema["$defs"][name]
        return list(definition.get("enum") or definition["properties"])

    def marks(self, annotation: str) -> list[tuple[Route, Any]]:
        """Each use of an annotation such as `x-unique`: the route to the values, and the annotation's value."""
        if annotation not in self._marks:
            self._marks[annotation] = list(annotations(self.root, annotation))
        return self._marks[annotation]

    def severity(self, rule: str) -> Severity:
        if self.rules[rule].get("severity") == "warning":
            return "warning"
        return "error"

    def _inline(self, source: JsonObject, rules: dict[str, str]) -> JsonObject:
        """A copy of a subschema with each `$ref` replaced by its target. `rules` are the rule ids it inherits."""
        # A string names the rule of everything below this node. An object renames some of the common rules there.
        declared = source.get("x-rule", {})
        rules = {"*": declared} if isinstance(declared, str) else rules | declared
        node: JsonObject = {"x-rule": rules}
        if "$ref" in source:
            target = source["$ref"].rpartition("/")[2]
            node = self._inline(self._schema["$defs"][target], rules)
        for key, value in source.items():
            if key in _SUBSCHEMA_KEYWORDS:
                node[key] = self._inline(value, rules)
            elif key == "properties":
                node[key] = node.get(key, {}) | {name: self._inline(member, rules) for name, member in value.items()}
            elif key == "allOf":
                node["allOf"] = node.get("allOf", []) + [self._inline(part, rules) for part in value]
            elif key == "x-warn" and self.has_warnings:
                node["allOf"] = [*node.get("allOf", []), self._inline(value, rules)]
            elif key not in ("$ref", "$defs", "x-rule", "x-rules", "x-warn"):
                node[key] = value
        return node


@cache
def get_contract(name: str) -> Contract:
    return Contract(name)


def kind_of(name: str) -> str:
    """The value that marks the documents of a contract."""
    return str(_index()[name]["value"])


def rule_id(node: JsonObject, common_rule: str) -> str:
    """What a common rule, such as `range`, is called at this node."""
    rules: dict[str, str] = node["x-rule"]
    return rules.get(common_rule) or rules.get("*") or common_rule


@cache
def _index() -> dict[str, JsonObject]:
    index: dict[str, JsonObject] = json.loads((_FOLDER / "index.json").read_bytes())
    return index
