"""A live run's result, page and proof. Each product's log is written at once, with known delays."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import mtp_core as mtp
from mtp_core.audio.files import write_blocks
from mtp_core.audio.live.connection import Ending
from mtp_core.audio.live.system import LiveSystem
from mtp_core.base.files import file_digest
from mtp_core.views.live import live_tables
from mtp_core.views.tables import as_text
from tests.live_metrics.live_logs import TEXTS, captions, meeting, partial, speech, write_log
from tests.support import load, save

FINAL = "final_transcript_latency_ms"
MARKUP = "<img src=x onerror=alert(1)>"
LINES = meeting(gap=1.5)
SECONDS = 22
LOG = Path("outputs/quick/talk/live.jsonl")


def quick(stall_s, _):
    messages = captions(LINES[:3], 0.3) + captions(LINES[3:], 0.3 + stall_s) + [(0.5, partial(MARKUP))]
    messages += [(end + 0.5, speech(0.2)) for _, _, end, _ in LINES] + [(SECONDS + 1, {"type": "note", "text": "June"})]
    return messages + [(11, {"event": "impaired", "impairment": "stall", "seconds": stall_s})] * bool(stall_s)


def slow(stall_s, _):
    return captions(LINES, 8, lambda text: text.replace("the", "a"))


def early(stall_s, _):
    return captions(LINES, -0.6)


def skipping(stall_s, _):
    return captions(LINES[::2] if stall_s else LINES, 0.1)


def live_run(folder, products, *, output="run", late_ms=(1,) * 100, **options):
    async def play(system, session, log, job):
        messages = system.product.function(system.playing.network.stall_s, None)
        write_log(
            log,
            messages,
            SECONDS,
            sha256=system.playing.audio_sha256,
            late_ms=late_ms,
            traffic=9000,
            network=system.playing.network.name,
        )
        return Ending()

    suite = folder / "suite"
    if not suite.exists():
        write_blocks(suite / "talk.wav", [0.1 * np.sin(np.arange(16000 * SECONDS, dtype="f") / 9)], 16000)
        (suite / "talk.stm").write_text("".join(f"talk 1 {who} {a} {b} {text}\n" for who, a, b, text in LINES))
        item = {"id": "talk", "source": "talk", "condition": "clean", "audio": "talk.wav", "reference": "talk.stm"}
        save(suite / "suite.json", {"items": [item | {"sha256": file_digest(suite / "talk.wav")}]})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(LiveSystem, "_play", play)
        return mtp.run(suite, products, output=folder / output, live=True, network=["stall:4"], jobs=1, **options)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    live_run(folder, {"quick": quick, "slow": slow}, at_most={f"p95_{FINAL}@clean": 500}, gate_systems="quick")
    return folder


@pytest.fixture
def copy(made, tmp_path):
    return Path(shutil.copytree(made, tmp_path / "moved"))


def value(result, system, metric, scope="all"):
    (row,) = (
        row for row in result["measurements"] if (row["system"], row["metric"], row["scope"]) == (system, metric, scope)
    )
    return row["value"]


def test_each_system_and_condition_has_its_rows(made):
    result = load(made / "run/result.json")
    assert result["passed"]
    scopes = "condition=clean", "condition=stall:4", "all"
    assert [value(result, "quick", FINAL, scope) for scope in scopes] == [300, 2300, 1300]
    assert [value(result, "slow", name) for name in (FINAL, "ttfa_ms", "network_bytes")] == [8000, None, 36000]
    assert result["systems"][0]["worst_conditions"][FINAL] == "condition=stall:4"
    assert mtp.validate(made / "run/result.json").valid


def test_the_terminal_shows_them(made):

    text = " ".join(as_text(live_tables(load(made / "run/result.json"))).split())
    assert "Final transcript latency quick 1300 300 4300 Final transcript latency slow 8000 8000 8000" in text
    assert "quick: the final transcript latency is worst in stall:4: 2,300 ms" in text
    assert "mtp itself sent 95 % of the audio within 1 ms" in text


def test_bad_products_pass_no_latency_gate(tmp_path):
    result = live_run(tmp_path, {"early": early, "skipping": skipping}, at_most={FINAL: 1000, f"p95_{FINAL}": 1000})
    assert [gate["passed"] for gate in result["gates"]] == [False] * 4
    assert "before the speaker had finished" in result["gates"][0]["message"]
    assert result["gates"][2]["worst_rows"][0] == {"name": "talk__stall_4: 3 of 6 turns got no final"}
    assert result["systems"][1]["worst_conditions"][FINAL] == "condition=stall:4"
    assert mtp.verify(tmp_path / "run")["passed"]
    metrics = load(mtp.init_bundle(tmp_path / "proof", results=tmp_path / "run"))["metrics"]
    assert FINAL not in metrics
    assert metrics["false_cutoff_rate"] == 1


def test_a_baseline_compare_and_history(copy):
    result = live_run(copy, {"quick": slow}, output="later", baseline=copy / "run", tolerance=0.2)
    failed = {gate["metric"] for gate in result["gates"] if not gate["passed"]}
    assert {FINAL, f"p95_{FINAL}@stall:4", "ttfa_ms"} <= failed
    assert not any("bytes" in gate["metric"] or "lateness" in gate["metric"] for gate in result["gates"])
    changes = mtp.compare_results(copy / "run", copy / "later")["metrics"]
    assert [row["difference"] for row in changes if (row["system"], row["metric"]) == ("quick", FINAL)] == [6700]
    history = mtp.result_history([copy / "run", copy / "later"], metrics=[f"{FINAL}@clean"])
    assert [(point["value"], point["is_worse"]) for point in history["series"][0]["points"]] == [
        (300, False),
        (8000, True),
    ]


def test_a_disturbed_run_gives_no_latency(tmp_path):
    result = live_run(tmp_path, {"quick": quick}, late_ms=[1] * 90 + [900] * 10, at_most={FINAL: 9000})
    assert not result["passed"]
    assert value(result, "quick", "p95_send_lateness_ms") == 900
    assert "disturbed-run" in [finding["rule"] for finding in result["findings"]]
    assert mtp.verify(tmp_path / "run")["passed"]


def edit_log(run, old, new, *, with_digest):
    log, result = run / LOG, run / "result.json"
    digest, text = file_digest(log), log.read_text()
    assert old in text
    log.write_text(text.replace(old, new))
    if with_digest:
        result.write_text(result.read_text().replace(digest, file_digest(log)))


def edit_row(run):
    result = load(run / "result.json")
    next(row for row in result["measurements"] if row["metric"] == FINAL)["value"] = 10
    save(run / "result.json", result)


def edit_wait(run):
    result = load(run / "result.json")
    result["systems"][0]["live"]["talk"]["waits"][FINAL]["ms"][0] = 10
    save(run / "result.json", result)


LOG_EDITS = {
    "a time": lambda run: edit_log(run, '"at": 10.3}', '"at": 10.1}', with_digest=False),
    "a time and the digest": lambda run: edit_log(run, '"at": 10.3}', '"at": 10.1}', with_digest=True),
    "a word and the digest": lambda run: edit_log(run, "supplier?", "supplier!", with_digest=True),
    "no log": lambda run: (run / LOG).unlink(),
    "a wait": edit_wait,
}


def test_a_moved_run_verifies(copy):
    verification = mtp.verify(copy / "run")
    assert (verification["passed"], verification["page"]) == (True, "drawn_again")


@pytest.mark.parametrize("edit", [*LOG_EDITS, "a row"])
def test_verify_catches_an_edit(copy, edit):
    LOG_EDITS.get(edit, edit_row)(copy / "run")
    (copy / "run/result.html").unlink()
    assert not mtp.verify(copy / "run")["passed"]


@pytest.fixture(scope="module")
def proof(made, tmp_path_factory):
    return mtp.init_bundle(tmp_path_factory.mktemp("proof"), results=made / "run")


def test_a_proof_claims_latency_with_nothing_typed(proof, tmp_path):
    manifest = load(proof)
    assert "latency" in manifest["claims"]
    names = FINAL, "p95_end_to_end_latency_ms", "first_note_latency_ms", "missed_turn_rate", "network_bytes"
    assert [manifest["metrics"][name] for name in names] == [1300, 500, 1000, 0, 36000]
    mtp.write_report(proof, tmp_path)
    report = load(tmp_path / "meeting-transcription-proof-report.json")
    assert report["verified"], report["warnings"]
    numbers = {(row["section"], row["row"]): row["recomputed"] for row in report["numbers"] if row["name"] == FINAL}
    assert numbers.items() >= {(("stressors", "stall:4"), 2300), (("baselines", "slow"), 8000)}
    assert f"run/{LOG.as_posix()}" in json.dumps(report)
    page = (tmp_path / "meeting-transcription-proof-report.html").read_text(encoding="utf-8")
    assert "stalls for 4 s): the final transcript latency is 2,300" in page
    assert mtp.verify(tmp_path, bundle=proof.parent)["passed"]


@pytest.mark.parametrize("edit", [*LOG_EDITS, "the manifest"])
def test_a_proof_catches_an_edit(proof, tmp_path, edit):
    bundle = Path(shutil.copytree(proof.parent, tmp_path / "bundle"))
    if edit in LOG_EDITS:
        LOG_EDITS[edit](bundle / "run")
    else:
        manifest = load(bundle / "manifest.json")
        manifest["metrics"][FINAL] = 300
        save(bundle / "manifest.json", manifest)
    assert not mtp.validate(bundle / "manifest.json", strict=True).valid


def test_a_route_of_the_real_lane_is_filled_from_a_live_run(made, tmp_path):
    path = mtp.init_bundle(tmp_path, example=True)
    shutil.copytree(made / "run", tmp_path / "live")
    manifest = load(path)
    route, source = next(iter(manifest["recompute"]["routes"].items()))
    del source["events"]
    source.pop("baseline", None)
    source["run"] = {"result": "live/result.json", "system": "quick"}
    save(path, manifest)
    mtp.fill_manifest(path)
    (metrics,) = (row["metrics"] for row in load(path)["parity_matrix"] if row["id"] == route)
    names = FINAL, "ttfa_ms", "first_note_latency_ms", "failure_rate", "retry_count", "dropout_rate", "network_bytes"
    assert [metrics[name] for name in names] == [1300, 500, 1000, 0, 0, 0, 36000]


def test_the_page_shows_the_captions_as_they_came(made):
    playwright = pytest.importorskip("playwright.sync_api", reason="the `browser` extra is not installed")
    if not shutil.which("chromium"):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((made / "run/result.html").as_uri())

        def shown_at(seconds, player):
            card = page.locator(".player").nth(player)
            seek = "(audio, time) => new Promise(done => { audio.onseeked = () => done(); audio.currentTime = time; })"
            card.locator("audio").evaluate(seek, seconds)
            return card.locator(".screen").nth(1).locator(".final span, .partial span").all_inner_texts()

        assert shown_at(0.7, 0) == [MARKUP]
        assert shown_at(5, 0) == [TEXTS[0], "The"]
        assert shown_at(5, 2) == []
        assert len(shown_at(29, 2)) == 6
        assert page.locator("img").count() == 0
