"""The bundled contracts: listing them, recognising their documents, and reading what they state."""

import difflib
import json
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import mtp_models
from mtp_core.base.json_values import JsonObject
from mtp_core.base.notices import Severity
from mtp_core.base.wording import check_choice, closest
from mtp_core.validation.routes import Route, annotations

MANIFEST = "proof_manifest"
ARTIFACT = "meeting_artifact"
CAPTURE_LOG = "capture_log"
SPEAKER_LOG = "speaker_log"
LOGS = {CAPTURE_LOG: "CaptureEventName", SPEAKER_LOG: "SpeakerEventName"}

_FOLDER = Path(mtp_models.__file__).with_name("schemas")
_ENOUGH_SHARED_MEMBERS = 3
_EVENTS_TO_DETECT = 100


def list_contracts() -> dict[str, str]:
    """The name of each contract, with its description."""
    return {name: entry["description"] for name, entry in _index().items()}


def load_schema(name: str) -> JsonObject:
    """A contract as a self-contained JSON Schema. The copy is the caller's own."""
    check_choice("contract", name, _index())
    schema: JsonObject = json.loads((_FOLDER / f"{name}.schema.json").read_bytes())
    return schema


def detect_contract(document: Any) -> str | None:
    """The contract that the document is closest to. It need not be valid."""
    ranks = {}
    for name, entry in _index().items() if isinstance(document, dict) else ():
        if "marker" not in entry:
            continue
        given, wanted = document.get(entry["marker"]), entry["value"]
        shared = sum(member in document for member in entry["required"])
        is_marked = given == wanted if wanted else name == MANIFEST and entry["marker"] in document
        if is_marked or shared >= min(_ENOUGH_SHARED_MEMBERS, len(entry["required"])):
            likeness = difflib.SequenceMatcher(None, given[:100], wanted or "").ratio() if type(given) is str else 0
            ranks[name] = (bool(wanted) and is_marked, shared / len(entry["required"]), likeness)
    return max(ranks, key=ranks.__getitem__, default=None)


def detect_log(events: Any) -> str | None:
    """The kind of log that most of these events belong to."""
    rows = events[:_EVENTS_TO_DETECT] if isinstance(events, list) else ()
    names = [row.get("event") for row in rows if isinstance(row, dict)]
    known = {log: get_contract(log).vocabulary(LOGS[log]) for log in LOGS if names}
    votes = {log: sum(name in own or 0.5 * bool(closest(name, own)) for name in names) for log, own in known.items()}
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


class Contract:
    def __init__(self, name: str) -> None:
        self.name = name
        self._schema = load_schema(name)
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
        if annotation not in self._marks:
            self._marks[annotation] = list(annotations(self.root, annotation))
        return self._marks[annotation]

    def severity(self, rule: str) -> Severity:
        return "warning" if self.rules[rule].get("severity") == "warning" else "error"

    def _inline(self, source: JsonObject, rules: dict[str, str]) -> JsonObject:
        # `x-rule` names the rule of everything below it, or renames some of the common rules there.
        own = source.get("x-rule", {})
        rules = {"*": own} if isinstance(own, str) else rules | own
        node = self._inline(self._schema["$defs"][source["$ref"].rpartition("/")[2]], rules) if "$ref" in source else {}
        node.setdefault("x-rule", rules)
        for key, value in source.items():
            if key in ("items", "contains", "not", "if", "then", "else", "additionalProperties"):
                node[key] = self._inline(value, rules)
            elif key == "properties":
                node[key] = node.get(key, {}) | {name: self._inline(member, rules) for name, member in value.items()}
            elif key in ("allOf", "x-warn"):
                parts = value if key == "allOf" else [value]
                node["allOf"] = node.get("allOf", []) + [self._inline(part, rules) for part in parts]
            elif key not in ("$ref", "$defs", "x-rule", "x-rules"):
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
