"""The service and the test file of docs/library.md, as a reader would save and run them."""

import re
import subprocess
import sys

import pytest

from tests.support import ROOT

FILE = re.compile(r'^```python title="(.*?)"\n(.*?)^```', re.MULTILINE | re.DOTALL)


@pytest.fixture
def saved(tmp_path):
    for name, code in FILE.findall((ROOT / "docs/library.md").read_text(encoding="utf-8")):
        (tmp_path / name).write_text(code, encoding="utf-8")
    return tmp_path


def test_its_tests_pass(saved):
    command = [sys.executable, "-m", "pytest", "-q", "--hypothesis-seed=0", "test_service.py"]
    done = subprocess.run(command, cwd=saved, capture_output=True, text=True)
    assert "4 passed" in done.stdout, done.stdout + done.stderr


def test_the_service_passes_mypy(saved):
    # From the checkout, for its cache.
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", saved / "service.py"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
