"""The rules that JSON Schema cannot state: references, comparisons between members, and files."""

from collections.abc import Callable, Iterator, Sequence

from mtp_core.base.options import option
from mtp_core.validation.contracts import ARTIFACT, MANIFEST
from mtp_core.validation.lanes import MOCK_LANE, REAL_LANE
from mtp_core.validation.results import Fault
from mtp_core.validation.rules import annotated, artifact, evidence, manifest
from mtp_core.validation.rules.subject import NoFolder, Subject

Rule = Callable[[Subject], Iterator[Fault]]

_EXTRA_RULES: dict[str, tuple[Rule, ...]] = {
    ARTIFACT: artifact.RULES,
    f"{MANIFEST}.{MOCK_LANE}": manifest.RULES,
    f"{MANIFEST}.{REAL_LANE}": (*manifest.RULES, *evidence.RULES),
}


def check_rules(subject: Subject, later_rules: Sequence[Rule]) -> Iterator[Fault]:
    needs_files = False
    for rule in (*annotated.RULES, *_EXTRA_RULES.get(subject.contract.name, ()), *later_rules):
        try:
            yield from rule(subject)
        except NoFolder:
            needs_files = True
    if needs_files:
        message = "the manifest came from memory, so the files that it names were not read, and nothing is proved"
        yield Fault("files-not-read", (), f"{message}; give their folder as {option('base_dir')}")
