"""`mtp run --keywords`: a gate in each condition, and a proof from the run."""

import shlex
import sys
from pathlib import Path

from tests.audio.small_runs import SAID, suite  # noqa: F401
from tests.support import load


def test_a_run_gates_on_keywords_in_a_condition_and_gives_a_proof(run):
    Path("names.txt").write_text("Friday\nsales\n")
    Path("system.py").write_text(
        f"import sys\ntext = {SAID!r}\n"
        "if sys.argv[1].endswith('c.wav'):\n    text = text.replace('friday', 'monday')\nprint(text)"
    )
    command = f"ours={shlex.quote(sys.executable)} {shlex.quote(str(Path('system.py').resolve()))} {{audio}}"
    gates = "--min", "keyword_recall@clean=1", "--min", "keyword_recall@noise:0=1"
    assert run("run", "suite", "--system", command, "--keywords", "names.txt", *gates, "-o", "out").code == 1
    assert [gate["passed"] for gate in load("out/result.json")["gates"]] == [True, False]
    assert run("verify", "out").code == 0
    assert run("init", "proof", "--from", "out").code == 0
    assert load("proof/manifest.json")["metrics"]["keyword_recall"] == round(5 / 6, 6)
