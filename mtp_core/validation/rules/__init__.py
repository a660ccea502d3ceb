"""The rules that JSON Schema cannot state: references, comparisons between members, and files."""

from collections.abc import Callable, Iterator, Sequence

from mtp_core.validation.contracts import ARTIFACT, MANIFEST
from mtp_core.validation.lanes import MOCK_LANE, REAL_LANE
from mtp_core.validation.results import Fault
from mtp_core.validation.rules import annotated, artifact, evidence, manifest
from mtp_core.validation.rules.subject import Subject

Rule = Callable[[Subject], Iterator[Fault]]

_EXTRA_RULES: dict[str, tuple[Rule, ...]] = {
    ARTIFACT: artifact.RULES,
    f"{MANIFEST}.{MOCK_LANE}": manifest.RULES,
    f"{MANIFEST}.{REAL_LANE}": (*manifest.RULES, *evidence.RULES),
}


def check_rules(subject: Subject, later_rules: Sequence[Rule]) -> Iterator[Fault]:
    for rule in (*annotated.RULES, *_EXTRA_RULES.get(subject.contract.name, ()), *later_rules):
        yield from rule(subject)
