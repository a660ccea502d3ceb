"""`python -m tests.benchmarks [SUITE ...]` prints a Markdown table, and fails if a target is missed."""

import compileall
import sys
import tempfile
from importlib import import_module
from pathlib import Path

SUITES = ("validation", "imports", "scoring", "judging", "notes", "measuring", "audio", "live", "pages")

# pip compiled the peers when it installed them. A checkout is never compiled where PYTHONDONTWRITEBYTECODE is set.
for package in "mtp_core", "mtp_cli", "mtp_models":
    compileall.compile_dir(import_module(package).__path__[0], quiet=1)

missed = 0
print("| Measurement | mtp | Compared with | Ratio | Target |\n| --- | --- | --- | --- | --- |")
for suite in sys.argv[1:] or SUITES:
    with tempfile.TemporaryDirectory() as scratch:
        for *cells, is_met in import_module(f"tests.benchmarks.{suite}").rows(Path(scratch)):
            missed += not is_met
            print(f"| {' | '.join(cells)}{'' if is_met else ' MISSED'} |", flush=True)
sys.exit(bool(missed))
