"""An adversarial result as JUnit XML."""

import re
from itertools import groupby
from operator import itemgetter
from xml.etree import ElementTree

from mtp_core.base.wording import printable
from mtp_models.dicts.adversarial_result import AdversarialResult, InvariantCheck


def junit_xml(result: AdversarialResult) -> str:
    """One test suite for each class, and one test case for each invariant."""
    root = ElementTree.Element("testsuites", _totals("mtp adversarial", result["checks"]))
    synthetic = [row["class"] for row in result["adversarial_cases"] if row.get("synthetic_speech")]
    for class_, group in groupby(result["checks"], itemgetter("class")):
        checks = list(group)
        suite = ElementTree.SubElement(root, "testsuite", _totals(class_, checks))
        if class_ in synthetic:
            properties = ElementTree.SubElement(suite, "properties")
            ElementTree.SubElement(properties, "property", name="synthetic_speech", value="true")
        for check in checks:
            case = ElementTree.SubElement(suite, "testcase", classname=class_, name=check["invariant"], time="0")
            if not check["passed"]:
                # XML has no way to write these two code points.
                message = re.sub("[\ufffe\uffff]", "\ufffd", printable(check["message"]))
                ElementTree.SubElement(case, "failure", message=message).text = message
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="UTF-8"?>\n' + ElementTree.tostring(root, encoding="unicode") + "\n"


def _totals(name: str, checks: list[InvariantCheck]) -> dict[str, str]:
    failures = sum(not check["passed"] for check in checks)
    return {"name": name, "tests": str(len(checks)), "failures": str(failures), "errors": "0"}
