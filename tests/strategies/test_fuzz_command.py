import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import mtp_core as mtp
from mtp_core.strategies import fuzz_system
from mtp_core.strategies.targets import TARGETS

PARSER = Path(__file__).with_name("parse_rttm.js")
# No budget or timeout may run out on a busy machine.
UNHURRIED = "--budget", 3000, "--timeout", 300, "--format", "json"
SPAN = {"recording": None, "speaker": "0", "start_ms": 4020, "end_ms": 5000, "text": "a b"}


@pytest.fixture
def fuzz(run):
    def fuzz(target, system, *options):
        outcome = run("adversarial", "fuzz", target, "--system", system, *UNHURRIED, *options)
        result = json.loads(outcome.out)
        assert (mtp.validate(result).findings, outcome.code) == ([], int(not result["passed"]))
        return result["searches"]

    return fuzz


def faults(searches):
    return [search["failure"] and search["failure"]["fault"] for search in searches]


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_bug_in_a_node_script_is_found_shrunk_and_replayed_first(fuzz):
    (search,) = fuzz("rttm", f"node {PARSER} {{input}} tabs", "--valid-only", "--junit", "fuzz.xml")
    failure = search["failure"]
    assert failure["replayed"] is False
    (line,) = Path("fuzz-failures", failure["saved_as"]).read_text().splitlines()
    assert "\t" in line
    assert failure["saved_as"] in ElementTree.parse("fuzz.xml").find(".//failure").text
    assert sorted(path.name for path in Path().iterdir()) == ["fuzz-failures", "fuzz.xml"]

    (again,) = fuzz("rttm", f"node {PARSER} {{input}} tabs", "--valid-only", "--seed", 5)
    assert (again["tried"], again["failure"]) == (1, failure | {"replayed": True})

    mended = fuzz("rttm", f"node {PARSER} {{input}}", "--examples", 4)
    assert (faults(mended), [search["tried"] for search in mended]) == ([None, None], [5, 2])


@pytest.mark.parametrize(
    ("system", "options", "expected"),
    [
        ("cat {input}", (), [None, "accepted bad input"]),
        ("true {input}", ("--valid-only",), ["wrong answer"]),
        ("false {input}", (), ["crash", None]),
        ("false {input}", ("--refusal-code", 65), ["crash", "crash"]),
        ("sh -c 'kill -9 $$' {input}", (), ["crash", "crash"]),
        ("tail -f {input}", ("--valid-only", "--timeout", 0.05), ["hang"]),
    ],
)
def test_each_way_to_fail(fuzz, system, options, expected):
    """The budget is over at once, so each search has its first input, and shrinks nothing."""
    searches = fuzz("meeting_artifact", system, *options, "--budget", 1e-9)
    assert (faults(searches), {search["tried"] for search in searches}) == (expected, {1})


@pytest.mark.parametrize(("budget", "code"), [(1e-9, 1), (3000, 0)])
def test_a_search_that_the_budget_cuts_at_its_start_is_undecided(run, budget, code):
    arguments = "meeting_artifact", "--system", "cat {input}", "--valid-only", "--examples", 3, "--timeout", 300
    outcome = run("adversarial", "fuzz", *arguments, "--budget", budget)
    assert (outcome.code, "undecided" in outcome.out) == (code, bool(code))


def test_the_same_seed_gives_the_same_inputs(fuzz):
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        fuzz("vc_network_qoe", f"sh -c 'tee -a {name} < $0' {{input}}", "--valid-only", "--examples", 3, "--seed", seed)
    assert Path("a").read_bytes() == Path("b").read_bytes() != Path("c").read_bytes()


def test_stderr_reaches_the_terminal_and_no_result(run):
    system = "sh -c 'echo private words >&2; exit 3' {input}"
    outcome = run(
        "adversarial", "fuzz", "alignment", "--system", system, "--timeout", 300, "-o", "r.json", "--junit", "r.xml"
    )
    assert "its stderr ends: private words" in outcome.err
    assert not any(b"private" in file.read_bytes() for file in Path().rglob("*") if file.is_file())
    assert run("compare", "r.json", "r.json").out


@pytest.mark.parametrize(
    ("target", "system", "message"),
    [("zoom", "cat {input}", "zoom_vtt"), ("srt", "cat", "must have `{input}`"), ("srt", "env no-such {input}", "127")],
)
def test_a_mistake_in_the_set_up_is_no_failure_of_the_product(tmp_path, target, system, message):
    with pytest.raises(mtp.UsageError, match=message):
        fuzz_system(target, system, failures=tmp_path, timeout_s=300)
    assert list(tmp_path.iterdir()) == []


def test_a_saved_input_without_its_answer_is_named(tmp_path):
    (tmp_path / "srt").mkdir()
    (tmp_path / "srt/valid-mine.srt").write_text("")
    with pytest.raises(mtp.UsageError, match=r"valid-mine\.answer is missing"):
        fuzz_system("srt", "cat {input}", failures=tmp_path)


@pytest.mark.parametrize(
    ("printed", "difference"),
    [
        ([{"speaker": 0, "start_ms": 4019.9999, "end_ms": 5000.0, "text": " a\nb", "id": 7}], None),
        ([SPAN | {"text": " "}, SPAN | {"recording": "input"}], None),
        ([SPAN | {"start_ms": 4019}], "`start_ms` is 4019, and must be 4020"),
        ([SPAN | {"speaker": None}], "`speaker` is null, and must be `0`"),
        ([SPAN | {"end_ms": None}], "a span's `end_ms` is null, and must be a number"),
        ([SPAN, SPAN], "it printed 2 spans for 1: the one from 4020 ms is too many"),
        ([], "it printed 0 spans for 1: the one from 4020 ms is missing"),
        ({"spans": [SPAN]}, "it must print a list of objects, one for each span"),
    ],
)
def test_spans_are_compared_by_what_sound_readers_agree_on(printed, difference):
    assert TARGETS["deepgram"].difference(printed, [SPAN]) == difference


@pytest.mark.parametrize(
    ("printed", "difference"),
    [
        ({"b": [1.0], "a": False}, None),
        ({"a": 0, "b": [1]}, "/a is 0, and must be false"),
        ({"b": [1]}, "/a is missing, and must be false"),
        ({"a": False, "b": []}, "/b has 0 items, and must have 1"),
        ({"a": False, "b": [1], "c": None}, "the answer has gained `c`, which is null"),
    ],
)
def test_a_document_must_come_back_whole(printed, difference):
    assert TARGETS["meeting_artifact"].difference(printed, {"a": False, "b": [1], "x_vendor": 2}) == difference
