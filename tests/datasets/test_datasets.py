import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.datasets import copies
from mtp_core.datasets.catalog import adapter_of
from tests.judging.provider import verdict
from tests.support import SHARED, load, needs_shared
from tests.transcripts.samples import TEXT_FILES

TURNS = [
    "We do n't {disfmarker} need a bigger screen .",
    "",
    "The battery costs four euros .",
    "I will order the samples .",
]
QMSUM = {
    "meeting_transcripts": [{"speaker": "Marketing", "content": text} for text in TURNS],
    "general_query_list": [{"query": "Summarize.", "answer": "Screens and batteries."}],
    "specific_query_list": [{"query": "What costs?", "answer": "The battery.", "relevant_text_span": [["0", "2"]]}],
    "topic_list": [{"topic": topic, "relevant_text_span": [["0", "0"]]} for topic in ("Screen size", "Battery cost")],
}
IDS = ["qmsum-p0-ES1-general-0", "qmsum-p0-ES1-specific-0"]


@pytest.fixture(autouse=True)
def copy(run, monkeypatch, tmp_path):
    monkeypatch.setenv("MTP_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(copies, "FIRST_WAIT_S", 0)
    Path("copy/data/ALL/test").mkdir(parents=True)
    Path("copy/data/ALL/test/ES1.json").write_text(json.dumps(QMSUM))


def lines(name, *rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def prepared(name, source, **options):
    lock = mtp.prepare_dataset(name, "out", source=source, **options)
    scenarios = [json.loads(line) for line in Path("out/scenarios.jsonl").read_text().splitlines()]
    assert [
        finding for own in (*Path("out").rglob("*.json"), *scenarios) for finding in mtp.validate(own).findings
    ] == []
    assert all({*adapter_of(name)[1]["required_hashes"]} <= {*lock, *row} for row in lock["rows"])
    return lock, scenarios


def scored(outputs, **options):
    result = mtp.score_dataset("out", lines("outputs.jsonl", *outputs), **options)
    assert mtp.validate(result).findings == []
    return result, {name: own["value"] for name, own in result["metrics"].items()}


def test_a_blank_turn_keeps_its_index_and_nothing_has_times():
    _, scenarios = prepared("qmsum", "copy")
    assert ([own["id"] for own in scenarios], scenarios[1]["relevant_span_ids"]) == (IDS, ["turn-0", "turn-2"])
    assert {span["timing"] for span in load("out/artifacts/ES1.json")["transcriptSpans"]} == {"none"}


def test_a_second_run_is_identical_and_changed_data_is_refused(run):
    def contents():
        return {file: file.read_bytes() for file in Path("out").rglob("*.json*")}

    command = "dataset", "prepare", "qmsum", "--source", "copy", "-o", "out"
    assert "For evaluation only" in run(*command).err
    first = contents()
    assert (run(*command).code, contents()) == (0, first)
    Path("copy/data/ALL/test/ES1.json").write_text(json.dumps(QMSUM).replace("four", "five"))
    assert (run(*command).code, contents()) == (1, first)
    Path("out/artifacts/ES1.json").write_text("{}")
    assert "differs from what the lock" in run("dataset", "score", "out", lines("o.jsonl", {"id": IDS[0]})).err


def test_a_download_is_retried_and_cached_and_offline_is_named():
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("QMSum-abc/data/ALL/test/ES1.json", json.dumps(QMSUM))
        archive.writestr("QMSum-abc/data/ALL/train/AA1.json", json.dumps(QMSUM))
    body = saved.getvalue()
    replies = [(503, body), (200, body[:50]), (200, body), (404, body)]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, sent = replies.pop(0)
            self.send_response(status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(sent)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a.zip"
        lock, _ = prepared("qmsum", url)
        with pytest.raises(mtp.UsageError, match="HTTP 404"):
            mtp.prepare_dataset("qmsum", "other", source=f"{url}x")
        server.shutdown()
    assert lock == prepared("qmsum", url)[0] == prepared("qmsum", "copy")[0]
    with pytest.raises(mtp.UsageError, match="offline"):
        mtp.prepare_dataset("qmsum", "other", source=f"{url}x")


def test_the_five_metrics_and_what_makes_them_publishable(provider):
    prepared("qmsum", "copy")
    output = {
        "summary": "The battery costs 4 euros. The battery costs 9 euros.",
        "answers": ["The battery."],
        "quotes": ["We don't need a bigger screen", "need a big"],
        "topics": ["Cost of the battery"],
        "action_items": [{"text": "Order samples", "owner": "Marketing"}, "Buy a boat"],
    }
    outputs = [output | {"id": id_} for id_ in IDS]
    result, values = scored(outputs)
    assert list(values.values()) == [None, 0.5, None, 0.5, 0.5]
    assert all(own["reason"] for own in result["metrics"].values() if own["value"] is None)
    unclear, _ = scored([own | {"summary": "The battery costs 4 euros. The screen is blue."} for own in outputs])
    row = next(row for row in unclear["measurements"] if row["metric"] == "summary_faithfulness")
    assert (row["value"], row["range"]) == (None, [0.5, 1])
    provider.play = lambda prompt: verdict(90 if "What costs?" in prompt else 30)
    judge = mtp.Judge(engine="openai", model="m")
    assert "no reference" in scored(outputs, judge=judge)[0]["metrics"]["action_item_extraction"]["basis"]
    options = {
        "judge": judge,
        "reference": lines("truth.jsonl", *({"id": id_, "action_items": ["order the samples"]} for id_ in IDS)),
    }
    result, values = scored(outputs, provider_mode="acme", **options)
    assert (values["action_item_extraction"], values["query_answer_correctness"]) == (0.666667, 0.6)
    assert (result["failures"], result["successes"], result["publishable"]) == (IDS[:1], IDS[1:], False)
    review = {"reviewer": "A", "run_sha256": result["run_sha256"], "verdicts": dict.fromkeys(IDS, "agree")}

    def is_publishable(rows=outputs, mode="acme", **changes):
        return scored(rows, provider_mode=mode, review=review | changes, **options)[0]["publishable"]

    assert is_publishable()
    assert not any(is_publishable(mode=mode) for mode in (None, "Mock", "acme-stub"))
    assert not is_publishable([outputs[0], {"id": IDS[1]}])
    assert not is_publishable(verdicts={IDS[0]: "agree"})
    assert not is_publishable([own | {"summary": "Other."} for own in outputs])


def test_zoom_with_its_roster_and_chat_against_a_true_transcript(run):
    Path("zoom").mkdir()
    Path("zoom/m1_transcript.vtt").write_text(TEXT_FILES["zoom"][1])
    Path("zoom/m1_chat.txt").write_text("00:01:02\tBo:\tsee\nthis\n")
    Path("zoom/m1_participants.csv").write_text(
        "\ufeffMeeting ID,Topic,\n001,Call,\n\n"
        "Name (Original Name),User Email,Guest\nAnn Lee (Sales),a@example.com,\nBo,,Yes\n"
    )
    _, (scenario,) = prepared("zoomgroupstats", "zoom")
    assert scenario["chat"] == [{"at_ms": 62_000, "sender": "Bo", "text": "see\nthis"}]
    assert load("out/artifacts/m1.json")["diarizedSpeakers"][0]["platformParticipantIds"] == ["participant-0"]
    Path("true.stm").write_text("m 1 A 1 2.5 shall we begin\nm 1 B 3 4.02 yes go\n")
    truth = {"id": scenario["id"], "transcript": "true.stm"}
    assert scored([truth])[1]["transcript_word_error_rate"] is None
    metrics = scored([truth], reference=lines("truth.jsonl", truth))[0]["metrics"]
    assert [metrics["transcript_word_error_rate"][key] for key in ("value", "baseline", "improvement")] == [0, 0.2, 0.2]
    assert (metrics["diarization_error_rate"]["value"], metrics["speaker_attribution_accuracy"]["value"]) == (0, 1)
    assert run("dataset", "score", "out", "outputs.jsonl", "--require-publishable").code == 1


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": 0, "uid": "TownCC_03022026_Res 1_a", "summary": "Adopted.", "transcript": "It carries."}],
        [{"id": "TownCC_03022026_Res 1_a", "summary": "Adopted.", "source": "Speaker 0: It carries."}],
        [
            {
                "TownCC_03022026": {
                    "itemInfo": {
                        "Res 1_a": {"Summary": "Adopted.", "transcripts": [{"text": "It carries.", "speaker": 0}]}
                    }
                }
            }
        ],
    ],
)
def test_meetingbank_in_each_of_its_shapes(rows):
    lock, (scenario,) = prepared("meetingbank", lines("rows.json", *rows))
    assert (scenario["row_id"], scenario["reference_summary"], lock["rows"][0]["agenda_sha256"]) == (
        "TownCC_03022026/Res 1_a",
        "Adopted.",
        None,
    )
    assert load(Path("out", scenario["artifact"]))["transcriptSpans"][0]["text"] == "It carries."


def test_an_output_for_no_scenario_has_its_line():
    prepared("qmsum", "copy")
    with pytest.raises(mtp.DataError, match=r"outputs\.jsonl:2: .*did you mean"):
        scored([{"id": IDS[0]}, {"id": IDS[1] + "0"}])


def test_the_list_shows_the_terms(run):
    assert "non-commercial" in run("dataset", "list").out
    assert mtp.validate(mtp.list_datasets()).findings == []


@needs_shared
def test_the_real_qmsum():
    _, scenarios = prepared("qmsum", SHARED / "data/qmsum", rows=1000)
    assert (len(scenarios), len(load("out/artifacts/Bmr006.json")["transcriptSpans"])) == (57, 1368 - 3)
    spans = {path: load(Path("out", path))["transcriptSpans"] for path in {own["artifact"] for own in scenarios}}
    quotes = {path: [max((span["text"] for span in own), key=len)] for path, own in spans.items()}
    _, values = scored(
        {"id": own["id"], "topics": own["reference_topics"], "quotes": quotes[own["artifact"]]} for own in scenarios
    )
    assert (values["agenda_topic_coverage"], values["quote_grounding"]) == (1, 1)


@needs_shared
def test_the_real_zoomgroupstats():
    _, scenarios = prepared("zoomgroupstats", SHARED / "data/zoomgroupstats")
    assert [(len(own["chat"]), len(own["participants"])) for own in scenarios] == [(10, 10)] * 3
    rows = [{"id": own["id"], "transcript": f"out/{own['artifact']}"} for own in scenarios]
    result, values = scored(rows, reference=lines("truth.jsonl", *rows))
    assert (values["diarization_error_rate"], result["metrics"]["diarization_error_rate"]["total"]) == (
        0,
        pytest.approx(3 * 2658.961),
    )


def test_a_score_says_when_it_reused_replies_of_an_unknown_model(provider):
    prepared("qmsum", "copy")
    outputs = [{"id": id_, "summary": "The battery costs 4 euros.", "answers": ["The battery."]} for id_ in IDS]
    options = {"judge": mtp.Judge(engine="openai", model="m"), "journal": "journal"}
    runs = [scored(outputs, **options)[0] for _ in range(2)]
    assert [[finding["rule"] for finding in run["findings"]] for run in runs] == [[], ["unchecked-model"]]
