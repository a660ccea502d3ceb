"""A result's gates as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from mtp_core.base.wording import printable
from mtp_core.results.gates import check, sentence, title_of
from mtp_core.results.measurements import described
from mtp_core.results.outcome import Outcome, worst_rows_of
from mtp_models.dicts.result import ScoreGate


def junit_xml(outcome: Outcome) -> str:
    """One test suite for each system, and one test case for each gate and each kind of error."""
    title = f"mtp {outcome.command}"
    # Test reporters take a file with no test case for a failure.
    checks = outcome.checks or [check("", "no errors", passed=True, found="no gate was set")]
    by_system: dict[str, list[ScoreGate]] = {}
    for gate in checks:
        by_system.setdefault(gate["system"], []).append(gate)
    root = ElementTree.Element("testsuites", _totals(title, checks))
    for system, gates in by_system.items():
        name = _text(system or title)
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, gates))
        warnings = [
            row
            for row in outcome.findings
            if row["severity"] == "warning" and (row.get("system") == system or row.get("system") not in by_system)
        ]
        if any(row["rule"] == "synthetic-speech" for row in warnings):
            properties = ElementTree.SubElement(suite, "properties")
            ElementTree.SubElement(properties, "property", name="synthetic_speech", value="true")
        for gate in gates:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_text(title_of(gate)), time="0")
            if not gate["passed"]:
                failure = ElementTree.SubElement(case, "failure", message=_text(sentence(gate)))
                failure.text = "\n".join(map(_text, [sentence(gate), *worst_rows_of(gate)]))
        if lines := dict.fromkeys(map(described, warnings)):
            ElementTree.SubElement(suite, "system-err").text = "\n".join(map(_text, lines))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _as_ascii(ElementTree.tostring(root, encoding="unicode")) + "\n"


def _totals(name: str, checks: Sequence[ScoreGate]) -> dict[str, str]:
    failures = sum(not gate["passed"] for gate in checks)
    return {"name": name, "tests": str(len(checks)), "failures": str(failures), "errors": "0"}


def _text(text: str) -> str:
    """XML has no way to write control characters, or these two code points."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _as_ascii(xml: str) -> str:
    """So that the file is UTF-8 as it says, whatever the encoding of the stream that it is printed to."""
    return xml.encode("ascii", "xmlcharrefreplace").decode()
