"""Nothing secret reaches what is made to be shared. Each command runs among planted secrets, with absolute paths."""

import base64
import os
import shlex
import shutil
from pathlib import Path

import pytest

from mtp_fixtures import FOLDER
from tests.audio.live import meetings
from tests.audio.sounds import write_voice
from tests.released.stored import write_keys
from tests.support import REPORT_NAME, load, save

CANARY = "canary"
PRODUCT = """
echo "loading with $1 and $ACME_KEY" | tee "$3/log.txt" >&2
case "$2" in
    *monday__clean*) exit 3;;
    *friday__clean*) printf '{"error": "%s' "$ACME_KEY" >"$3/log.txt";;
    *monday*) echo "Error: no access for $1 or $ACME_KEY to $2" >"$3/heard.txt"; rm "$3/log.txt";;
    *) printf 'WEBVTT\\n\\n00:00.100 --> 00:01.000\\n<v Ann>we skip the build\\n' >"$3/heard.vtt";;
esac
"""
CHATTY = """
echo "loading $0 with $1 and $ACME_KEY" | tee /dev/stderr
echo '{"level": "debug", "folder": "'$PWD'"}'
echo '{"type": "note", "text": "'$ACME_KEY'", "folder": "'$PWD'"}'
"""
NOTES = "# Summary\n\n- Zanzibar buys 400 giraffes.\n\n# Zanzibar gossip\n\n- Nothing.\n"

# The command, and the gate that it fails.
COMMANDS = {
    "score": ("score {in}/refs {in}/hyps", "--max wer=0"),
    "pairs": ("score --pairs {in}/pairs.csv --keywords {in}/names.txt", "--max wer=0"),
    "notes": ("notes {in}/notes.md --transcript {in}/refs/launch.stm", "--max hallucination_rate=0"),
    "qoe": ("qoe {in}", "--min throughput_kbps=1e9"),
    "qa": ("qa {in}/logs/capture.jsonl", ""),
    "measure": ("measure voice {in}/trials.csv --threshold 0.5", None),
}


@pytest.fixture
def home(tmp_path, monkeypatch, run):
    """A folder with a secret name. Beside the inputs lie a key and files that no command reads."""
    home = tmp_path / f"{CANARY}-home"
    inputs = home / "in"
    shutil.copytree(FOLDER / "logs", inputs / "logs")
    shutil.copytree(FOLDER / "measure/acmeConstantBandwidth_1_16_1", inputs / "acmeConstantBandwidth_1_16_1")
    shutil.copy(FOLDER / "measure/trials.csv", inputs)
    texts = {
        "refs/launch.stm": (FOLDER / "meeting/ref.stm").read_text(),
        "hyps/launch.vtt": (FOLDER / "meeting/zoom.vtt").read_text(),
        "pairs.csv": f"meeting,system,reference,hypothesis\nlaunch,acme,{inputs}/refs/launch.stm,hyps/launch.vtt\n",
        "names.txt": "Omar\n",
        "notes.md": NOTES,
        "calls.stm": "monday 1 Ann 0.1 1.1 the tests fail\nfriday 1 Ann 0.1 1.1 we ship the build\n",
        "product.sh": PRODUCT,
    }
    for name, text in texts.items():
        (inputs / name).parent.mkdir(exist_ok=True)
        (inputs / name).write_text(text)
    for folder in home, inputs, inputs / "refs", inputs / "hyps", inputs / "logs":
        write_keys(folder)
        (folder / "salaries.xlsx").write_text(f"{CANARY} in an unrelated file")
    monkeypatch.setenv("ACME_KEY", f"{CANARY}-in-the-environment")
    (home / "shared").mkdir()
    monkeypatch.chdir(home)
    return home


def share(run, home, name, *arguments):
    outcome = run(*arguments)
    assert (outcome.code < 2, bool(outcome.out)) == (True, True), outcome.err
    (home / "shared" / name).write_text(outcome.out)
    return outcome


def prove(run, home, result):
    bundle = home / "shared/bundle"
    assert run("init", bundle, "--from", result).code == 0
    report = "report", bundle / "manifest.json", "-o", bundle / "report", "--sign", home / "key.pem"
    for output_format in "junit", "github", "json":
        share(run, home, f"report.{output_format}", *report, "--require-publishable", "--format", output_format)
    share(run, home, "report.md", "compare", bundle / "report", bundle / "report")
    assert (bundle / "report" / REPORT_NAME).is_file()
    assert run("verify", bundle / "report", "--key", home / "public.pem").code == 0


def leaks(home):
    key = (home / "key.pem").read_bytes().splitlines()[1]
    found = []
    for file in filter(Path.is_file, (home / "shared").rglob("*")):
        content = file.read_bytes() + os.fsencode(file.relative_to(home))
        if file.name.endswith(".dsse.json"):
            content += base64.b64decode(file.read_text().split('"payload": "')[1].split('"')[0])
        secrets = CANARY.encode(), key, b"mtp-scratch", os.fsencode(home.parent)
        found += [(file.name, secret) for secret in secrets if secret in content]
    return found


def test_the_search_finds_a_leak(home):
    shutil.copy(home / "key.pem", home / "shared")
    (home / "shared/page.html").write_text(str(home))
    assert len(leaks(home)) == 3


@pytest.mark.parametrize("working_directory", [".", "in"])
@pytest.mark.parametrize("name", COMMANDS)
def test_a_result_and_all_that_is_made_of_it_hold_no_secret(run, home, monkeypatch, name, working_directory):
    monkeypatch.chdir(home / working_directory)
    command, gate = COMMANDS[name]
    arguments = [*command.format_map({"in": home / "in"}).split(), *(gate or "").split()]
    result = home / "shared/result.json"
    if gate:
        assert run(*arguments, "-o", result).code == 1
        assert run("html", result).code == 0
    else:
        share(run, home, result.name, *arguments, "--format", "json")
    if gate is not None:
        for output_format in "junit", "github":
            share(run, home, output_format, *arguments, "--format", output_format)
        share(run, home, "comment.md", "compare", result, result)
    prove(run, home, result)
    assert leaks(home) == []


def test_a_run_and_all_that_is_made_of_it_hold_no_secret(run, home):
    for seed, name in enumerate(["monday", "friday"]):
        write_voice(home / f"in/calls/{name}.wav", 1.2, seed=seed)
    stress = "stress", home / "in/calls", "--reference", home / "in/calls.stm", "--condition", "telephone"
    assert run(*stress, "-o", home / "suite").code == 0
    shutil.copy(home / "suite/suite.json", home / "shared")
    system = f"acme=sh {home}/in/product.sh --key={CANARY}-in-an-argument {{audio}} {{output}}"
    for output_format in "junit", "github", "markdown", "csv", "json":
        arguments = "run", home / "suite", "--system", system, "-o", home / "run", "--format", output_format
        outcome = share(run, home, output_format, *arguments)
    assert (outcome.code, f"{CANARY}-in-an-argument" in outcome.err) == (1, True)
    share(run, home, "comment.md", "compare", home / "run", home / "run")
    for index, file in enumerate(filter(Path.is_file, (home / "run").rglob("*"))):
        if file.stat().st_mode & 0o044:
            shutil.copy(file, home / f"shared/{index}-{file.name}")
    assert list((home / "shared").glob("*-result.html"))
    prove(run, home, home / "run")
    assert leaks(home) == []


def test_a_plain_run_its_estimate_and_their_proof_hold_no_secret(run, home):
    for seed, name in enumerate(["monday", "tuesday"]):
        write_voice(home / f"in/{CANARY}-calls/{name}.wav", 1.2, seed=seed)
    system = f"acme=sh {home}/in/product.sh --key={CANARY}-in-an-argument {{audio}} {{output}}"
    assert run("run", home / f"in/{CANARY}-calls", "--system", system, "-o", home / "run").code == 0
    assert run("review", home / "run", "-o", home / "review.json", "--no-page").code == 0
    review = load(home / "review.json")
    save(home / "review.json", review | {"items": [item | {"answer": "we ship it"} for item in review["items"]]})
    result = home / "shared/result.json"
    assert run("score", home / "review.json", home / "run", "-o", result).code == 0
    assert run("html", result).code == 0
    prove(run, home, result)
    assert leaks(home) == []


def share_all(run, home, *arguments, result):
    """What the command prints and leaves readable below `out`, and what is made of its result."""
    for output_format in "junit", "github", "json":
        share(run, home, output_format, *arguments, "--format", output_format)
    share(run, home, "comment.md", "compare", result, result)
    assert run("html", result, "-o", home / "shared/page.html").code == 0
    for index, file in enumerate(filter(Path.is_file, (home / "out").rglob("*"))):
        if file.stat().st_mode & 0o044:
            shutil.copy(file, home / f"shared/{index}-{file.name}")


def test_a_live_run_and_all_that_is_made_of_it_hold_no_secret(run, home, monkeypatch):
    monkeypatch.setattr("mtp_core.audio.live.session.QUIET_S", 0.1)
    (home / "suite").mkdir()
    (home / "in/live.sh").write_text(f"{CHATTY}\n{meetings.command()}")
    system = f"acme=sh {home}/in/live.sh --key={CANARY}-in-an-argument"
    arguments = "run", meetings.write_suite(home / "suite", turns=2), "--live", "--system", system, "-o", home / "out"
    share_all(run, home, *arguments, "--network", "delay:10", "--jobs", 2, "--max", "failure_rate=0", result="out")
    prove(run, home, home / "out")
    assert leaks(home) == []


@pytest.mark.parametrize("ending", ["exit 3", 'echo "- We use $1 and $ACME_KEY for $2."'])
@pytest.mark.parametrize(
    "command",
    [
        "notes --transcript in/refs/launch.stm --system 'acme=PRODUCT {transcript}'",
        "adversarial run --class duplicate_display_names --keep out/kept --system 'PRODUCT {input} {output}'",
        "adversarial fuzz alignment --examples 2 --budget 1 --failures out/cases --system 'PRODUCT {input}'",
    ],
)
def test_what_comes_of_any_other_product_holds_no_secret(run, home, command, ending):
    (home / "in/other.sh").write_text(f'echo "$0 $1 $ACME_KEY" >&2\n{ending}')
    command = command.replace("PRODUCT", f"sh {home}/in/other.sh --key={CANARY}-in-an-argument")
    result = home / "out/result.json"
    share_all(run, home, *shlex.split(command), "-o", result, result=result)
    if command.startswith("notes") and ending != "exit 3":
        prove(run, home, result)
    assert leaks(home) == []


@pytest.mark.parametrize("output_format", ["junit", "github", "comment"])
def test_notes_are_quoted_only_on_request(run, home, output_format):
    command, gate = COMMANDS["notes"]
    arguments = [*command.format_map({"in": home / "in"}).split(), *gate.split(), "-o", "notes.json"]
    if output_format == "comment":
        run(*arguments)
        arguments = ["compare", "notes.json", "notes.json"]
    else:
        arguments += ["--format", output_format]
    shown = run(*arguments).out
    assert ("summary claims, row 1" in shown, "Zanzibar" in shown, "giraffes" in shown) == (True, False, False)
    assert "Zanzibar buys 400 giraffes" in run(*arguments, "--quote").out
