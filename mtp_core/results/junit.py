"""A result's gates as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from mtp_core.base.wording import printable
from mtp_core.results.outcomes import Gate, Outcome


def junit_xml(outcome: Outcome) -> str:
    """One test suite for each system, and one test case for each gate and each kind of error."""
    title = f"mtp {outcome.command}"
    # Test reporters take a file with no test case for a failure.
    checks = outcome.checks or [Gate(system="", name="no errors", passed=True, message="no gate was set")]
    by_system: dict[str, list[Gate]] = {}
    for check in checks:
        by_system.setdefault(check.system, []).append(check)
    warnings = [(system, notice) for system, notice in outcome.findings if notice.severity == "warning"]
    root = ElementTree.Element("testsuites", _totals(title, checks))
    for system, its_checks in by_system.items():
        name = _text(system or title)
        suite = ElementTree.SubElement(root, "testsuite", _totals(name, its_checks))
        if system in outcome.properties:
            properties = ElementTree.SubElement(suite, "properties")
            for key, value in outcome.properties[system].items():
                ElementTree.SubElement(properties, "property", name=key, value=value)
        for check in its_checks:
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_text(check.name), time="0")
            if not check.passed:
                failure = ElementTree.SubElement(case, "failure", message=_text(check.message))
                failure.text = "\n".join(map(_text, [check.message, *check.worst_rows]))
        if lines := [str(notice) for whose, notice in warnings if whose == system or whose not in by_system]:
            ElementTree.SubElement(suite, "system-err").text = "\n".join(map(_text, dict.fromkeys(lines)))
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + _as_ascii(ElementTree.tostring(root, encoding="unicode")) + "\n"


def _totals(name: str, checks: Sequence[Gate]) -> dict[str, str]:
    failures = sum(not check.passed for check in checks)
    return {"name": name, "tests": str(len(checks)), "failures": str(failures), "errors": "0"}


def _text(text: str) -> str:
    """XML has no way to write control characters, or these two code points."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))


def _as_ascii(xml: str) -> str:
    """So that the file is UTF-8 as it says, whatever the encoding of the stream that it is printed to."""
    return xml.encode("ascii", "xmlcharrefreplace").decode()
