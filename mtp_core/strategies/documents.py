"""Documents drawn from their contracts, valid or with one thing broken."""

from dataclasses import dataclass

from hypothesis import strategies as st

from mtp_core.base.json_values import JsonObject
from mtp_core.base.wording import check_choice
from mtp_core.strategies.agreement import SETTLE
from mtp_core.strategies.breaking import break_one_thing
from mtp_core.strategies.building import build_document
from mtp_core.strategies.choices import Choices, independent
from mtp_core.strategies.shapes import shape_of
from mtp_core.validation.contracts import ARTIFACT, MANIFEST, get_contract
from mtp_core.validation.lanes import MOCK_LANE, REAL_LANE, SCOPED_LANE

CONTRACTS = (ARTIFACT, "vc_network_qoe", MANIFEST)
_LANES_WITH_FILES = (f"{MANIFEST}.{REAL_LANE}", f"{MANIFEST}.{SCOPED_LANE}")
_WITH_SPEECH = {
    "properties": {name: {"minItems": 1} for name in ("media", "sourceStreams", "diarizedSpeakers", "transcriptSpans")}
}


@dataclass(frozen=True)
class DrawnDocument:
    document: JsonObject
    rule: str | None = None
    """The rule that the document breaks, or None if it is valid."""
    pointer: str | None = None
    """The JSON Pointer of what is broken or missing."""


def documents(contract: str, *, valid: bool = True) -> st.SearchStrategy[DrawnDocument]:
    """A document with no error and no warning, as parsed JSON. Any member and any listed value can occur.

    Args:
        contract: `meeting_artifact`, `vc_network_qoe`, or `proof_manifest`, which is of the mock lane.
            `proof_manifest.real_product` and `proof_manifest.scoped_product` name files that are not drawn.
        valid: If false, one thing is broken, and `rule` and `pointer` say what.
    """
    check_choice("contract", contract, (*CONTRACTS, *_LANES_WITH_FILES))
    return independent(_documents(f"{MANIFEST}.{MOCK_LANE}" if contract == MANIFEST else contract, valid))


def artifacts() -> st.SearchStrategy[JsonObject]:
    """A meeting artifact with no error and no warning, as parsed JSON. It has media, a speaker and a span."""
    return independent(_documents(ARTIFACT, True, _WITH_SPEECH)).map(lambda drawn: drawn.document)


def manifests() -> st.SearchStrategy[JsonObject]:
    """A proof manifest of the mock lane with no error and no warning, as parsed JSON."""
    return documents(MANIFEST).map(lambda drawn: drawn.document)


@st.composite
def _documents(draw: st.DrawFn, name: str, valid: bool, *more_schemas: JsonObject) -> DrawnDocument:
    choices, contract = Choices(draw), get_contract(name)
    shape = shape_of(contract.root, *more_schemas)
    document = build_document(choices, shape, names_files=name in _LANES_WITH_FILES)
    if name in SETTLE:
        SETTLE[name](document, choices.in_bulk())
    if valid:
        return DrawnDocument(document)
    return DrawnDocument(document, *break_one_thing(document, shape, contract, choices))
