"""What users stored with a release opens, whole, in this one, and the same commands still give it."""

import json
import math
import re
import shlex
import shutil
import tarfile
from importlib import import_module
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_models.proof_manifest import ProofManifest, ScopedManifest
from tests.released.stored import PROVIDER_ENVIRONMENT, PinnedProvider, keep_printed, write_keys
from tests.support import DELETE, REPORT_NAME, change, load

RELEASES = {file.parent.name: load(file) for file in sorted(Path(__file__).parent.glob("*/runs.json"))}
RUNS = [(version, name) for version, runs in RELEASES.items() for name in runs]
every_release = pytest.mark.parametrize("version", RELEASES)

REPORT = f"out/report/{REPORT_NAME}"
DOCUMENTS = {
    "proof_manifest": ["bundle/manifest.json", "mock/manifest.json"],
    "proof_report": [f"out/*report/{REPORT_NAME}"],
    "meeting_artifact": ["out/artifact/*.json", "out/dataset/artifacts/*.json"],
    "score_result": ["out/score/*.json", "out/every_metric/*.json", "out/pairs/*.json", "bundle/recomputed/*_tts.json"],
    "notes_result": ["out/notes/*.json", "bundle/recomputed/notes.json"],
    "notes_comparison": ["out/notes_comparison/*.json"],
    "judge_plan": ["out/judge_plan/*.json"],
    "judge_overall": ["out/judge/overall.json", "out/judge_comparison/*/*/overall.json"],
    "judge_result": ["out/judge/*.[01].json"],
    "judge_comparison": ["out/judge_comparison/overall.json"],
    "judge_journal": ["out/judge*/journal.jsonl"],
    "calibration": ["out/calibration/*.json"],
    "vc_network_qoe": ["out/qoe/*.json"],
    "measurement": ["out/av/*.json", "out/latency/*.json", "out/voice/*.json"],
    "qa_result": ["out/qa/*.json"],
    "adversarial_scenario": ["out/adversarial_cases/*/case.json"],
    "adversarial_result": ["out/adversarial/*.json"],
    "dataset_list": ["out/dataset_list/*.json"],
    "dataset_lock": ["out/dataset/lock.json"],
    "dataset_scenario": ["out/dataset/scenarios.jsonl"],
    "dataset_score": ["out/dataset_score/*.json"],
    "fill_result": ["out/fill/*.json"],
    "verification": ["out/verification/*.json"],
    "validation_result": ["out/validation/*.json"],
}
SINCE_0_2 = {
    "audio_suite": ["out/suite/suite.json", "out/synth/suite.json"],
    "run_attempt": ["out/*run/outputs/*/*/attempt.json"],
    "score_result": ["out/*run/result.json", "out/keywords/*.json"],
    "proof_manifest": ["out/scoped/manifest.json"],
    "proof_report": [f"out/signed/{REPORT_NAME}"],
    "proof_envelope": ["out/signed/*.dsse.json"],
    "verification": ["out/signed_verification/*.json"],
    "vc_network_qoe": ["out/webrtc/*.json"],
    "result_changes": ["out/changes/*.json"],
    "result_history": ["out/history/*.json"],
    "planted_calibration": ["out/planted/*.json"],
}
STORED_DOCUMENTS = [
    (version, contract, patterns)
    for version in RELEASES
    for contract, patterns in [*DOCUMENTS.items(), *(SINCE_0_2.items() if version != "0.1.0" else ())]
]
RESULTS = {
    **{name: f"out/{name}/result.json" for name in ("keywords", "webrtc", "run", "failed_run")},
    "signed": f"out/signed/{REPORT_NAME}",
    **{name: f"out/{name}/result.json" for name in ("score", "every_metric", "pairs", "notes", "notes_comparison")},
    "qoe": "out/qoe/result.json",
    "judge": "out/judge/overall.json",
    "judge_comparison": "out/judge_comparison/overall.json",
    "report": REPORT,
    "mock_report": f"out/mock_report/{REPORT_NAME}",
}
SHOWN_ON_PAGE = {
    "score": "acme",
    "every_metric": "acme",
    "pairs": "acme",
    "notes": "5,000 euros",
    "notes_comparison": "golden_notes",
    "qoe": "acmeConstantBandwidth_1_16_1",
    "judge": "Sound notes.",
    "judge_comparison": "acme",
    "report": "offline_mode",
    "mock_report": "mocked_plumbing",
    "keywords": "payment tests",
    "webrtc": "call",
    "run": "telephone",
    "failed_run": "flaky",
    "signed": "acme",
}

# The values of these keys are times, or sentences that a release may reword.
TIMES = {"generated_at_unix", "created_at", "seconds"}
TIMES |= {"wall_seconds", "cpu_seconds", "peak_memory_mb", "real_time_factor"}
SENTENCES = {"message", "reason", "reasons", "remarks", "missing", "not_verified_reasons", "not_publishable_reasons"}


# The upgrade notes give these flags, which restore the numbers of 0.1 and 0.2.
EARLIER_SCORES = "--normalize basic --max-pause off"
EARLIER_DEFAULTS = {
    "score": EARLIER_SCORES,
    "run": EARLIER_SCORES,
    "measure latency": "--lenient",
    "qoe": "--as-logged",
    "judge meeting/notes.md": "--weight factual_accuracy=1 --weight hallucination=1",
}
# Its audio is too short for its meeting, so it is not `verified`.
CORRECTED_REPORT = ("0.1.0", "report")
# These counted unclear rows of notes as errors. Only the scores of notes may change, and what rests on them.
WITH_UNCLEAR_ROWS = ("report", "signed", "notes", "notes_comparison")
OF_NOTES = (
    r".*(omission_rate|factuality|hallucination_rate|unsupported_claim_rate|source_grounding|action_item|_extraction"
    r"|generated_artifact_scores|ranges|items/\d+/(certainty|excerpts)|verified|warning)"
)
# By command: the members that the upgrade notes list as changed.
CORRECTED = {
    "report": rf"/0/(score|gates/1/value|gates/[01]/passed) |{OF_NOTES}",
    "signed": rf"/0/(manifest_path|gates/0/passed) |{OF_NOTES}",
    "scoped": rf"/0/(findings|run/(suite|excerpts)|systems/[01]/(recipe|inputs))|{OF_NOTES}",
    **dict.fromkeys(["notes", "notes_comparison"], OF_NOTES),
    "planted": r".*/(surely_flagged|unclear|sure_rate|sure_interval|certainty)",
    "dataset_score": r".*/(run_sha256 |summary_faithfulness)",
    "adversarial_cases": r"/0/invariants/no-task-is-invented ",
    **dict.fromkeys(["qoe", "webrtc"], r".*/adapter_config_sha256 "),
    "fill": r"/0/(results|changes) ",
    "run": r".*/pairs\.csv ",
    "failed_run": r".*/(pairs\.csv|failure) ",
}
STALE_NOTES = ["not-recomputed", "cited-result-stale"]


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    """A folder with each release's files, which no test changes."""
    folder = tmp_path_factory.mktemp("released")
    for version in RELEASES:
        with tarfile.open(Path(__file__).parent / version / "files.tar.xz") as tar:
            tar.extractall(folder / version, filter="data")
    return folder


@pytest.fixture
def stored(unpacked, version, run, tmp_path):
    """Copies the release's files to where `run` runs, and gives the originals' folder."""
    shutil.copytree(unpacked / version, tmp_path, dirs_exist_ok=True)
    return unpacked / version


@pytest.fixture
def pinned_provider(monkeypatch):
    for name, value in PROVIDER_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    with PinnedProvider() as server:
        yield server


def in_each_release(names):
    return pytest.mark.parametrize(("version", "name"), [run for run in RUNS if run[1] in names.split()])


def arguments_of(version, name):
    return shlex.split(RELEASES[version][name]["command"])


def documents_in(file):
    if file.suffix == ".jsonl":
        return [json.loads(line) for line in file.read_text(encoding="utf-8").splitlines()]
    return [load(file)]


def losses(then, now, pointer=""):
    """Each place where `now` lacks or changes what `then` has. It may add keys, and add rows to a list of objects."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            if key not in now:
                yield f"{pointer}/{key} is gone"
            elif key in TIMES | SENTENCES:
                yield from losses(blanked(value), blanked(now[key]), f"{pointer}/{key}")
            else:
                yield from losses(value, now[key], f"{pointer}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{pointer}/{index}")
    elif isinstance(then, list) and isinstance(now, list) and all(isinstance(row, dict) for row in then + now):
        for index, row in enumerate(then):
            if all(any(losses(row, candidate)) for candidate in now):
                yield f"{pointer}/{index} is gone"
    elif type(then) in (int, float) and type(now) in (int, float):
        if not math.isclose(then, now, rel_tol=1e-9, abs_tol=1e-9):
            yield f"{pointer} was {then}, and is {now}"
    elif type(then) is not type(now) or then != now:
        yield f"{pointer} was {then!r}, and is {now!r}"


def blanked(value):
    """The shape of a value, without its texts and numbers."""
    if isinstance(value, dict):
        return {key: blanked(item) for key, item in value.items()}
    if isinstance(value, list):
        return [blanked(item) for item in value]
    return value is not None


def neutral(documents, folder):
    text = json.dumps(documents).replace(json.dumps(f"{folder}/")[1:-1], "")
    text = re.sub(r"\|checker_version:\d+", "", text)
    return json.loads(re.sub(r'(mtp[: ]|"mtp_version": ")[0-9]+\.[0-9]+\.[0-9]+', r"\1VERSION", text))


@pytest.mark.parametrize(("version", "contract", "patterns"), STORED_DOCUMENTS)
def test_it_is_valid_and_loads_whole(unpacked, version, contract, patterns):
    model_name = {"vc_network_qoe": "NetworkQoeContract"}.get(contract, contract.title().replace("_", ""))
    model = getattr(import_module(f"mtp_models.{contract}"), model_name)
    for pattern in patterns:
        files = sorted((unpacked / version).glob(pattern))
        assert files, pattern
        for file in files:
            for document in documents_in(file):
                result = mtp.validate(document, base_dir=file.parent, recompute=False)
                assert (result.contract, result.findings) == (contract, [])
                its_model = ScopedManifest if contract == "proof_manifest" and "claims" in document else model
                assert its_model.model_validate(document).to_document() == document


@pytest.fixture
def without_corrections(monkeypatch):
    """The one correction that the stored files meet: 0.1.0's example has 0.05 s of audio for a meeting of 96 s."""
    monkeypatch.setattr("mtp_core.proof.recompute.audio._SHORTEST_SHARE", 0)


def test_the_first_example_is_valid_and_gets_only_the_listed_correction(unpacked):
    result = mtp.validate(unpacked / "0.1.0/bundle/manifest.json")
    assert (result.valid, [finding.rule for finding in result.findings]) == (True, [*STALE_NOTES, "audio-too-short"])


@every_release
def test_the_manifest_is_recomputed_but_for_its_unclear_rows(unpacked, version, without_corrections):
    path = unpacked / version / "bundle/manifest.json"
    result = mtp.validate(path, recompute=True)
    assert [finding.rule for finding in result.findings] == STALE_NOTES
    assert result.recomputation == load(unpacked / version / REPORT)["recomputation"]
    assert ProofManifest.model_validate(load(path)) == mtp.load_manifest(path, recompute=False)


@in_each_release("report mock_report score every_metric pairs notes notes_comparison keywords run failed_run signed")
def test_it_passes_verify(stored, run, version, name):
    if (version, name) == CORRECTED_REPORT:
        assert run("verify", RESULTS[name]).code == 1
        return
    outcome = run("verify", RESULTS[name], "--format", "json")
    verification = json.loads(outcome.out)
    changed = [about(row["name"], load(RESULTS[name])) for row in verification["changes"] if row["name"]]
    assert (outcome.code, bool(changed)) == (name in WITH_UNCLEAR_ROWS,) * 2
    assert [pointer for pointer in changed if not re.match(OF_NOTES, pointer)] == []
    assert verification["numbers"] > 0 or name == "mock_report"


def about(pointer, document):
    """For a row of a report's `numbers`, its metric."""
    row = re.match(r"(?:/0)?/numbers/(\d+)", pointer)
    return "{section}/{name}".format_map(document["numbers"][int(row[1])]) if row else pointer


@in_each_release("score pairs notes notes_comparison judge judge_comparison qoe keywords webrtc run")
def test_it_serves_as_a_baseline(stored, run, pinned_provider, version, name):
    outcome = run(*arguments_of(version, name), "--baseline", stored / RESULTS[name])
    assert outcome.code == 0, outcome.err
    assert count_gates(load(RESULTS[name])) > count_gates(load(stored / RESULTS[name]))


@pytest.mark.parametrize(("version", "name"), [run for run in RUNS if run[1] in ("report", "signed")])
def test_a_report_serves_as_a_baseline(stored, version, name):
    gates = mtp.build_report(arguments_of(version, name)[1], baseline=RESULTS[name])["gates"]
    assert ({gate["passed"] for gate in gates}, "wer" in [gate["metric"] for gate in gates]) == ({True}, True)


def count_gates(result):
    """A result of `qoe` has comparisons in their place, and a comparison of notes has them for each system."""
    parts = [result, *result.get("systems", ())]
    return sum(len(part.get("gates", ())) for part in parts) + len(result.get("comparisons", ()))


@in_each_release(" ".join(SHOWN_ON_PAGE))
def test_it_gets_its_page(stored, run, version, name):
    outcome = run("html", RESULTS[name], "-o", "page.html")
    assert (outcome.code, bool(outcome.err)) == (0, name in ("report", "signed"))
    assert SHOWN_ON_PAGE[name] in Path("page.html").read_text(encoding="utf-8")


@every_release
@pytest.mark.parametrize("name", ["judge", "judge_comparison"])
def test_a_journal_resumes_with_no_request(stored, run, pinned_provider, version, name):
    Path(RESULTS[name]).unlink()
    assert (run(*arguments_of(version, name)).code, pinned_provider.bodies) == (0, [])
    assert load(RESULTS[name])["usage"] == load(stored / RESULTS[name])["usage"]


@every_release
def test_fill_changes_only_the_notes_and_rewrites_only_results_that_are_out_of_date(stored, run):
    assert all(re.match(OF_NOTES, row["pointer"]) for row in mtp.fill_manifest("bundle/manifest.json")["changes"])
    change("bundle/recomputed/notes.json", {"/hallucination_rate": 0.987})
    change("bundle/recomputed/offline_mode.json", {"/systems": DELETE})
    filled = mtp.fill_manifest("bundle/manifest.json", dry_run=True)
    assert filled["changes"] == []
    assert sorted(filled["results"]) == ["recomputed/notes.json", "recomputed/offline_mode.json"]


@every_release
def test_a_prepared_data_set_can_be_prepared_again(stored, run, version):
    assert run(*arguments_of(version, "dataset")).code == 0


# A verification says whether the release that checks is the one that wrote. `test_it_passes_verify` covers those.
@pytest.mark.parametrize(("version", "name"), [run for run in RUNS if not run[1].endswith("verification")])
def test_the_same_command_gives_the_same_output(stored, run, request, tmp_path, version, name):
    """Inputs are the release's: `adversarial check` reads its cases, and `fill` must leave its results as they are."""
    command, output = RELEASES[version][name]["command"], Path("out", name)
    if command.startswith("judge"):
        request.getfixturevalue("pinned_provider")
    request.getfixturevalue("without_corrections")
    write_keys(tmp_path)
    shutil.rmtree(output)
    verb = next((verb for verb in EARLIER_DEFAULTS if command.startswith(verb)), "")
    outcome = run(*shlex.split(f"{verb} {EARLIER_DEFAULTS.get(verb, '')} {command.removeprefix(verb)}"))
    is_no_longer_verified = "--require-verified" in command and name in WITH_UNCLEAR_ROWS
    assert outcome.code == RELEASES[version][name]["exit_code"] or is_no_longer_verified, outcome.err
    keep_printed(output, command, outcome.out)
    first_folder = Path(load(stored / REPORT)["manifest_path"]).parents[1]
    for file in filter(Path.is_file, (stored / output).rglob("*")):
        fresh = file.relative_to(stored)
        assert fresh.is_file()
        if file.suffix in (".json", ".jsonl") and not file.name.endswith((".dsse.json", ".schema.json")):
            then = neutral(documents_in(file), first_folder)
            now = neutral(documents_in(fresh), tmp_path.resolve())
            lost = [about(loss, then[0]) for loss in losses(then, now)]
            lost = [loss for loss in lost if not re.match(CORRECTED.get(name, "$"), loss)]
            assert not lost, (fresh, lost[:8])
        elif command.startswith("import"):
            assert mtp.read_transcript(file, format=name).frame.equals(mtp.read_transcript(fresh).frame)


@pytest.mark.parametrize(
    ("now", "lost"),
    [
        ({"rate": 0.5, "reason": "Reworded.", "rows": [{"id": 0}, {"id": 1, "more": 2}], "new": 1}, []),
        ({"rate": 0.6, "reason": None, "rows": [{"id": 1}]}, ["/rate", "/reason"]),
        ({"reason": "Why.", "rows": []}, ["/rate", "/rows/0"]),
        ({"rate": 0.5, "reason": "Why.", "rows": [{"id": True}]}, ["/rows/0/id"]),
    ],
)
def test_additions_and_new_wording_are_no_loss(now, lost):
    then = {"rate": 0.5, "reason": "Why.", "rows": [{"id": 1}]}
    assert [loss.split()[0] for loss in losses(then, now)] == lost
