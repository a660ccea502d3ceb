"""The scoped lane, and `mtp init --from` and `--claim`."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_audio
from mtp_fixtures import FOLDER
from mtp_models.proof_manifest import ScopedManifest
from mtp_models.proof_report import ProofReport
from tests.support import DELETE, REPORT_NAME, change, load, located, save

MANIFEST = Path("proof/manifest.json")
COMMANDS = {
    "score": "score meeting/reference.stm meeting/product.vtt baselines/open_source.vtt",
    "notes": "notes meeting/notes.json baselines/previous_release.md --transcript meeting/reference.stm"
    " --reference meeting/true_notes.md",
    "latency": "measure latency measurements/events.csv",
    "voice": "measure voice measurements/trials.csv --threshold 0.7",
    "av": "measure av --truth measurements/faces_truth.csv --truth measurements/frames_truth.csv"
    " --predictions measurements/faces_predicted.csv --predictions measurements/frames_predicted.csv",
    "qa": "qa logs/capture.jsonl logs/speakers.jsonl",
    "qoe": "qoe calls",
}
SAID = "call 1 Ann 0 1 we ship on friday\ncall 1 Bo 1 2 I will tell sales\n"


@pytest.fixture
def saved(example, run):
    """Runs a command on the example's evidence, and gives the path of its result."""
    shutil.copytree("bundle", ".", dirs_exist_ok=True)
    shutil.copytree(FOLDER / "measure/acmeConstantBandwidth_1_16_1", "calls/acmeConstantBandwidth_1_16_1")

    def saved(name, command=None):
        Path(f"{name}.json").write_text(run(*shlex.split(command or COMMANDS[name]), "--format", "json").out)
        return f"{name}.json"

    return saved


@pytest.fixture
def finished_run(tmp_path, monkeypatch):
    """Two systems in three conditions. `good` loses one word in the loudest noise, and `poor` crashes there."""
    monkeypatch.chdir(tmp_path)
    items = []
    for seed, (name, condition) in enumerate({"a": "clean", "b": "noise:10", "c": "noise:0"}.items()):
        audio = Path(f"suite/{name}.wav")
        write_audio(audio, np.random.default_rng(seed).uniform(-0.1, 0.1, 32_000).astype("f"), 16_000)
        item = {"id": name, "source": "call", "condition": condition, "audio": audio.name, "reference": "call.stm"}
        items.append(item | {"sha256": hashlib.sha256(audio.read_bytes()).hexdigest()})
    Path("suite/call.stm").write_text(SAID)
    save(Path("suite/suite.json"), {"items": items})
    Path("system.py").write_text(
        "import sys\nis_loud, is_poor = sys.argv[1].endswith('c.wav'), 'poor' in sys.argv\n"
        f"assert not (is_loud and is_poor)\n"
        f"print({SAID!r}.replace('friday', 'fry' if is_loud or is_poor else 'Friday'))"
    )
    command = f"{shlex.quote(sys.executable)} -S system.py {{audio}}"
    mtp.run("suite", {"poor": f"{command} poor", "good": command}, output="run")
    return "run"


def numbers(report, section):
    return {(n["row"], n["name"]): n["recomputed"] for n in report["numbers"] if n["section"] == section}


def by_hand(claims, recompute, **members):
    return save(Path("bundle/scoped.json"), {"product": "Acme 2", "claims": claims, "recompute": recompute} | members)


@pytest.mark.parametrize(
    ("name", "claims"),
    [
        ("score", ["transcription", "diarization", "speaker_identity"]),
        ("notes", ["notes"]),
        ("latency", ["latency"]),
        ("voice", ["speaker_identity"]),
        ("av", ["audio_visual"]),
        ("qa", ["privacy"]),
        ("qoe", ["network"]),
    ],
)
def test_each_kind_of_result_gives_a_verified_bundle_that_can_be_moved(saved, run, tmp_path_factory, name, claims):
    assert run("init", "proof", "--from", saved(name)).code == 0
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    os.chdir(shutil.move("proof", elsewhere))
    assert run("report", "manifest.json", "-o", "../out", "--strict", "--require-verified").code == 0
    assert run("verify", "../out").code == 0
    manifest, report = load("manifest.json"), load(Path("../out", REPORT_NAME))
    assert (report["lane"], report["claims"], report["publishable"]) == ("scoped_product", claims, False)
    assert len(report["claims"] + report["not_claimed"]) == 8
    assert {number["status"] for number in report["numbers"]} == {"recomputed"}
    assert report["metrics"] == manifest["metrics"] != {}
    assert mtp.validate(report).findings == []
    assert ProofReport.model_validate(report).to_document() == report
    assert ScopedManifest.model_validate(manifest).to_document() == manifest
    jsonschema.validate(manifest, load(manifest["$schema"]))


def test_several_results_make_one_bundle(saved, run):
    results = [saved(name) for name in ("score", "latency", "qa")]
    assert run("init", "proof", "--from", *results, "--system", "open_source").code == 0
    report = mtp.build_report(MANIFEST)
    assert (report["product"], report["verified"]) == ("open_source", True)
    assert report["claims"] == ["transcription", "diarization", "latency", "privacy"]
    assert numbers(report, "baselines")["product", "wer"] == 0.088785
    assert report["score"] == report["measured_score"] == min(1 - report["metrics"][name] for name in ("wer", "der"))


def test_a_run_gives_conditions_resources_and_baselines(finished_run, run):
    mtp.init_bundle("proof", results=finished_run, system="good")
    shutil.rmtree("run")
    shutil.rmtree("suite")
    report = mtp.write_report(MANIFEST, "out", at_most={"wer@noise:0": 0.1, "wer@clean": 0, "memory_mb": 1000})
    assert report["verified"]
    assert [gate["passed"] for gate in report["gates"]] == [False, True, True]
    assert report["corpus"] == {"recordings": 3, "sources": 1, "is_synthetic": False}
    assert numbers(report, "stressors")["noise:0", "wer"] == 1 / 8
    assert numbers(report, "baselines")["poor", "wer"] == round(10 / 24, 6)
    recorded = {number["name"] for number in report["numbers"] if number["status"] == "recorded"}
    assert recorded == {"real_time_factor", "cpu_percent", "memory_mb"}
    assert any("`poor` failed on 1 of 3" in caveat["message"] for caveat in report["caveats"])
    assert {"audio/c.wav", "speech/reference/call.stm", "run/result.json"} <= report["file_digests"].keys()
    page = Path("out", REPORT_NAME).with_suffix(".html").read_text()
    assert "(noise 0 dB below the speech): the word error rate is 12.5\u00a0%, against 0.0\u00a0% on clean" in page
    next(Path("proof/speech/transcripts/good/a").iterdir()).write_text(SAID.replace("we", "We"))
    assert run("verify", "out").code == 1


@pytest.mark.parametrize("trick", ["drop the worst item", "mend a transcript", "swap the audio", "rename a condition"])
def test_a_bundle_that_differs_from_its_run_is_not_verified(finished_run, trick):
    mtp.init_bundle("proof", results=finished_run, system="good")
    pairs = Path("proof/speech/pairs.csv")
    if trick == "drop the worst item":
        pairs.write_text("".join(line for line in pairs.read_text().splitlines(True) if not line.startswith("c,")))
    elif trick == "rename a condition":
        pairs.write_text(pairs.read_text().replace("clean", "babble:0"))
    elif trick == "mend a transcript":
        next(Path("proof/speech/transcripts/good/c").iterdir()).write_text(SAID + "\n")
    else:
        write_audio(Path("proof/audio/c.wav"), np.linspace(-0.1, 0.1, 32_000, dtype="f"), 16_000)
    assert {finding["rule"] for finding in mtp.fill_manifest(MANIFEST)["findings"]} == {"run-mismatch"}


def test_a_routes_cpu_and_memory_can_come_from_a_run(finished_run, example):
    shutil.copy("run/result.json", "bundle/run.json")
    route = {"run": {"result": "run.json", "system": "good"}}
    mtp.fill_manifest(change(example, {"/recompute/routes": {"offline_mode": route}}))
    report = mtp.build_report(example)
    recorded = {n["name"]: n["declared"] for n in report["numbers"] if n["status"] == "recorded"}
    assert recorded["metrics/memory_mb"] == load("run/result.json")["systems"][1]["resources"]["peak_memory_mb"]
    assert 0 < recorded["metrics/cpu_percent"] < 400


def test_a_pairs_file_keeps_its_offsets_maps_and_tags(saved, run):
    Path("pairs.csv").write_text(
        "meeting,system,reference,hypothesis,offset,speaker_map,room,tags\n"
        "=1+1,-ours,meeting/reference.stm,baselines/open_source.vtt,-0.25,"
        '"SPEAKER_00=Mina; SPEAKER_01=Omar","big, cold",x\n'
        "two,-ours,meeting/reference.stm,meeting/product.vtt,,,small,\n"
    )
    result = saved("paired", "score --pairs pairs.csv --collar-total 0.5")
    assert run("init", "proof", "--from", result).code == 0
    report = mtp.build_report(MANIFEST)
    scores = load(result)["systems"][0]["metrics"]
    assert report["metrics"]["der"] == pytest.approx(scores["der"]["rate"], abs=1e-6)
    assert report["metrics"]["speaker_attributed_wer"] == pytest.approx(scores["sa_wer"]["rate"], abs=1e-6)
    assert report["stressors"] == ["big, cold", "small", "x"]


@pytest.mark.parametrize("column", ["hypothesis", "speaker_map"])
@pytest.mark.parametrize("name", ["../../secret.json", "..\\..\\secret.json", "{cwd}/secret.json", "link.json"])
def test_a_pairs_file_cannot_reach_outside_the_bundle(example, column, name):
    Path("secret.json").write_text('{"secret": "word"}')
    Path("bundle/meeting/link.json").symlink_to("../../secret.json")
    row = {"hypothesis": "product.vtt", "speaker_map": "", column: name.format(cwd=Path.cwd())}
    Path("bundle/meeting/pairs.csv").write_text(
        f"meeting,system,reference,hypothesis,speaker_map\nm,s,reference.stm,{','.join(row.values())}\n"
    )
    (error,) = mtp.validate(by_hand(["transcription"], {"speech": {"pairs": "meeting/pairs.csv"}})).errors
    assert (error.rule, "leaves the bundle" in error.message) == ("recompute-evidence", True)


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("--from score.json --system produkt", 2, "`product`"),
        ("--from score.json score.json", 2, "already gives `speech`"),
        ("--from manifest.json", 2, "can be proved"),
        ("--from meeting", 2, "holds no report or result"),
        ("--from nothing.json", 2, "no such file"),
        ("--from score.json --claim notes", 2, "only one"),
        ("score.json", 2, "--from"),
        ("--claim note", 2, "did you mean `notes`"),
    ],
)
def test_a_mistake_leaves_no_bundle(saved, run, arguments, code, words):
    saved("score")
    before = set(Path().iterdir())
    outcome = run("init", "proof", *arguments.split())
    assert (outcome.code, words in outcome.err, set(Path().iterdir())) == (code, True, before)


@pytest.mark.parametrize(("name", "file"), [("score", "meeting/product.vtt"), ("voice", "measurements/trials.csv")])
def test_a_result_whose_files_have_changed_is_refused(saved, name, file):
    result = saved(name)
    Path(file).write_text(Path(file).read_text().replace("the", "a").replace("genuine", "impostor", 20))
    with pytest.raises(mtp.DataError, match=r"has changed|make it again"):
        mtp.init_bundle("proof", results=[result])


def test_a_claim_on_notes_is_a_short_manifest_that_fill_completes(example, run):
    assert run("init", "bundle/meeting", "--claim", "notes").code == 0
    manifest = Path("bundle/meeting/manifest.json")
    notes = {"generated": "notes.json", "transcript": "reference.stm", "reference": "true_notes.md"}
    assert len(mtp.validate(manifest).errors) == 1 + len(notes)
    assert run("fill", change(manifest, {"/product": "Acme", "/recompute/notes": notes})).code == 0
    assert len(manifest.read_text().splitlines()) < 40
    report = mtp.build_report(manifest, min_score=0, at_most={"hallucination_rate": 0.1, "wer": 1})
    assert (report["verified"], report["score"], report["measured_score"]) == (True, None, None)
    assert [gate["passed"] for gate in report["gates"]] == [False, True, False]


SPEECH = {"speech": {"reference": "meeting/reference.stm", "hypothesis": "meeting/product.vtt"}}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, []),
        ({"/metrics/cp_wer": 0.138889}, []),
        ({"/evidence": {"call logs": "logs"}}, []),
        ({"/evidence": {"logs": "nowhere"}}, [("recompute-evidence", "/evidence/logs")]),
        ({"/metrics/wer": 0.01}, [("metric-mismatch", "/metrics/wer")]),
        ({"/metrics/transcript_quality": 0.95}, [("metric-mismatch", "/metrics/transcript_quality")]),
        ({"/metrics/hallucination_rate": 0}, [("metric-mismatch", "/metrics/hallucination_rate")]),
        ({"/metrics/uptime": 1}, [("metric-mismatch", "/metrics/uptime")]),
        ({"/claims/-": "notes"}, [("claim-source", "/recompute/notes")]),
        ({"/claims/0": "transcripton"}, [("enum", "/claims/0")]),
        ({"/claims": DELETE}, [("required", "/claims")]),
        ({"/recompute/speech/reference": DELETE}, [("recompute-shape", "/recompute/speech/reference")]),
        ({"/recompute/logs": ["logs/capture.jsonl"]}, [("recompute-unknown", "/recompute/logs")]),
        ({"/recompute/baselines": {"x": {}}}, [("recompute-unknown", "/recompute/baselines/x")]),
        (
            {"/claims/0": "speaker_identity", "/recompute/speech/hypothesis": "baselines/open_source.vtt"},
            [("claim-unmeasured", "/claims/0")],
        ),
    ],
)
@pytest.mark.parametrize("engine", ["jsonschema", "jsonschema-rs"])
def test_every_claim_and_every_number_needs_its_evidence(example, changes, expected, engine):
    manifest = change(by_hand(["transcription"], SPEECH, metrics={}), changes)
    result = mtp.validate(manifest, engine=engine)
    assert (result.lane, located(result)) == ("scoped_product", expected)


def test_a_breach_of_privacy_is_not_verified(example):
    with Path("bundle/logs/capture.jsonl").open("a") as log:
        log.write(json.dumps({"event": "audio_received", "meeting": "launch"}))
    report = mtp.build_report(by_hand(["privacy"], {"logs": ["logs/capture.jsonl", "logs/speakers.jsonl"]}))
    assert (report["measured_score"], report["verified"]) == (0.8, False)
    assert [warning["rule"] for warning in report["warnings"]] == ["privacy-breach"]


def test_a_report_without_recomputation_proves_nothing(example):
    manifest = by_hand(["transcription"], SPEECH, metrics={"wer": 0})
    report = mtp.write_report(manifest, "out", recompute=False, min_score=0, at_most={"wer": 1})
    assert (report["verified"], report["score"], [gate["passed"] for gate in report["gates"]]) == (
        False,
        None,
        [False] * 2,
    )


def test_a_manifest_of_another_lane_may_have_a_member_called_claims(bundle):
    assert mtp.validate(change(bundle, {"/claims": ["fast"]})).lane == "real_product"


def test_hearing_nothing_in_a_run_is_a_result_and_not_a_gap(finished_run):
    mtp.run("suite", {"deaf": f"{shlex.quote(sys.executable)} -S -c pass {{audio}}"}, output="deaf")
    report = mtp.build_report(mtp.init_bundle("proof", results="deaf"))
    assert (report["verified"], report["measured_score"]) == (True, 0)


@pytest.mark.parametrize(
    ("marked", "options"),
    [
        ("IGNORE_TIME_SEGMENT_IN_SCORING", {}),
        ("{ we ship on friday / banana }", {}),
        ("{ we ship on friday / @ }", {}),
        ("[ we ship on friday ]", {"normalize": "whisper_english"}),
        ("(we) (ship) (on) (friday)", {"optional_words": True}),
    ],
)
def test_marks_that_hide_most_of_the_reference_are_a_warning(example, marked, options):
    texts = ["good morning to you", marked, marked, marked]
    Path("bundle/ref.stm").write_text("".join(f"m 1 Ann {2 * i} {2 * i + 2} {text}\n" for i, text in enumerate(texts)))
    Path("bundle/hyp.stm").write_text("m 1 Ann 0 2 good morning to you\n")
    manifest = by_hand(["transcription"], {"speech": {"reference": "ref.stm", "hypothesis": "hyp.stm"} | options})
    assert located(mtp.validate(manifest)) == [("markup-coverage", "/recompute/speech")]


def test_failing_requests_and_pasted_notes_are_not_green(example):
    rows = [f"{n},request,{n}000\n{n},audio_start,{n}100\n{n},failure,{n}200\n" for n in range(1, 31)]
    Path("bundle/failing.csv").write_text("id,event,time_ms\n" + "".join(rows))
    turns = mtp.read_transcript("bundle/meeting/reference.stm").frame["text"]
    Path("bundle/pasted.md").write_text("# Summary\n" + "".join(f"- {text}\n" for text in turns))
    sources = {
        "latency": ({"events": "failing.csv"}, "Poor: latency"),
        "notes": ({"generated": "pasted.md", "transcript": "meeting/reference.stm"}, "copied from the transcript"),
    }
    for claim, (source, words) in sources.items():
        page = mtp.render_html(mtp.write_report(by_hand([claim], {claim: source}), "out"))
        assert words in page
        assert not re.search(r'class="card tile[^"]*good', page)


def test_silent_audio_stands_beside_the_headline(example):
    write_audio(Path("bundle/silence.wav"), np.zeros(100 * 8_000, "f"), 8_000)
    report = mtp.build_report(by_hand(["transcription"], {"speech": SPEECH["speech"] | {"audio": "silence.wav"}}))
    assert any("digital silence" in caveat["message"] for caveat in report["caveats"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_rivals_notes_are_not_credited_to_the_product(saved, order):
    shutil.copy("baselines/previous_release.md", "open_source.md")
    results = [saved("score"), saved("notes", "notes open_source.md --transcript meeting/reference.stm")][::order]
    with pytest.raises(mtp.DataError, match="it is of `open_source` alone, and the product is `product`"):
        mtp.init_bundle("proof", results=results, system="product")
