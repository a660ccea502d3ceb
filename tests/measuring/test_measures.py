import json
from pathlib import Path

import polars as pl
import pytest

import mtp_core as mtp
import mtp_fixtures
from tests.support import SHARED, load, needs_shared

FOLDER = mtp_fixtures.FOLDER / "measure"
TRIALS = (FOLDER / "trials.csv").read_text()
AV = ["--truth", FOLDER / "faces_truth.csv", "--predictions", FOLDER / "faces_predicted.csv"]
FRAMES = ["--truth", FOLDER / "frames_truth.csv", "--predictions", FOLDER / "frames_predicted.csv"]


@pytest.fixture
def measured(run):
    def measured(*arguments):
        assert run("measure", *arguments).code == 0
        result = json.loads(run("measure", *arguments, "--format", "json").out)
        assert mtp.validate(result).findings == []
        assert result["missing"].keys() == {name for name, value in result["metrics"].items() if value is None}
        return result

    return measured


def test_the_worked_audio_visual_example(measured):
    assert measured("av", *AV, *FRAMES)["metrics"] == pytest.approx(
        {
            "active_speaker_map": (1 + 3 / 4 + 3 / 4) / 3,
            "active_speaker_f1": 2 / 3,
            "active_speaker_accuracy": 4 / 6,
            "face_count_accuracy": 4 / 5,
            "audio_video_association_accuracy": 2 / 3,
            "off_screen_speaker_detection_accuracy": 3 / 4,
            "visual_acoustic_disagreement_rate": 2 / 4,
            "room_feed_heuristic_precision": 1 / 2,
            "room_feed_heuristic_recall": 1,
        }
    )
    assert measured("av", *FRAMES)["metrics"]["active_speaker_map"] is None


@needs_shared
def test_the_official_average_precision():
    folder = SHARED / "conformance/ava"
    metrics, wanted = (
        mtp.measure_av(folder / "groundtruth.csv", folder / "predictions.csv")["metrics"],
        load(folder / "expected.json"),
    )
    assert (metrics["active_speaker_map"], round(metrics["active_speaker_f1"], 6)) == (
        wanted["average_precision"],
        wanted["f1_at_0.5"],
    )


@pytest.mark.parametrize(
    ("side", "old", "new", "outcome"),
    [
        (1, "0.04,", "0.040,", 5 / 6),
        (1, "SPEAKING_AUDIBLE", "SPEAKING_AND_AUDIBLE", 5 / 6),
        (
            1,
            "call,0,0.1",
            "video_id,frame_timestamp,entity_box_x1,entity_box_y1,entity_box_x2,entity_box_y2,label,entity_id\ncall,0,0.1",
            5 / 6,
        ),
        (1, "SPEAKING_AUDIBLE", "NOT_SPEAKING", None),
        (1, "NOT_SPEAKING", "QUIET", ":2: `label` must be"),
        (3, "call,0.08,0.6", "call,0.12,0.6", ":6: `t2` at 0.08 s has no prediction"),
        (3, "call,0.08,0.6", "call,0.04,0.6", ":6: `t2` at 0.04 s is given twice"),
        (3, "call,0.08,0.6", "call,0.08,0.61", ":6: the box differs"),
        (3, "SPEAKING_AUDIBLE,t2,0.4", "NOT_SPEAKING,t2,0.4", ":6: a prediction needs"),
        (3, "t2,0.4", "t2,", ":6: a prediction needs"),
    ],
)
def test_avas_edge_cases(run, side, old, new, outcome):
    Path("changed.csv").write_text(AV[side].read_text().replace(old, new))
    code, out, err = run("measure", "av", *AV[:side], "changed.csv", *AV[side + 1 :], "--format", "json")
    if isinstance(outcome, str):
        assert (code, outcome in err) == (1, True), err
    else:
        assert json.loads(out)["metrics"]["active_speaker_map"] == pytest.approx(outcome)


def test_a_column_about_a_person_is_refused(run):
    Path("frames.csv").write_text("stream,time,Gender\na,0,x\n")
    assert "`Gender`" in run("measure", "av", "--truth", "frames.csv", "--predictions", "frames.csv").err


def test_the_worked_latency_example(measured):
    result = measured("latency", FOLDER / "events.csv")
    wanted = {
        "end_of_turn_latency_ms": 300,
        "p95_end_of_turn_latency_ms": 390,
        "barge_in_latency_ms": 150,
        "p95_end_to_end_latency_ms": 800,
        "ttfa_ms": 550,
        "final_transcript_latency_ms": 500,
        "first_note_latency_ms": 3000,
        "failure_rate": 0.5,
        "retry_rate": 0.5,
        "retry_count": 0.5,
        "dropout_rate": 0.05,
    }
    assert wanted.items() <= result["metrics"].items()
    assert result["unpaired"] == []


def test_events_pair_in_time_and_within_their_session(measured):
    rows = [
        "a,turn_detected,00:00.5",
        "a,speech_end,00:01",
        "b,turn_detected,00:01.1",
        "a,speech_end,00:02",
        "a,turn_detected,00:02.25",
    ]
    Path("events.csv").write_text(
        "session,event,at\n" + "\n".join(row.replace(",00:", ",2026-03-02T09:00:") for row in rows)
    )
    result = measured("latency", "events.csv", "--lenient")
    assert (result["metrics"]["end_of_turn_latency_ms"], [own["line"] for own in result["unpaired"]]) == (
        250,
        [2, 3, 4],
    )
    assert [result["metrics"][name] for name in ("failure_rate", "retry_rate", "dropout_rate", "ttfa_ms")] == [None] * 4


def test_the_worked_voice_example(measured):
    result = measured("voice", FOLDER / "trials.csv", "--threshold", "0.7")
    assert list(result["metrics"].values()) == [0.25, 0.5, 0.25]
    assert [tuple(result["det_curve"][end].values()) for end in (0, -1)] == [(0.1, 1, 0), (None, 0, 1)]
    Path("genuine.csv").write_text("label,score\ngenuine,1\n")
    assert list(measured("voice", "genuine.csv", "--threshold", "0.5")["metrics"].values()) == [None, 0, None]


def parquet(_):
    pl.read_csv(TRIALS.encode()).write_parquet("saved")
    return Path("saved").read_bytes()


SAVED = {
    "semicolons": lambda text: text.replace(",", ";").replace(".", ",").encode(),
    "tabs": lambda text: text.replace(",", "\t").encode(),
    "bom-crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "capitals-and-spaces": lambda text: text.upper().replace(",", " , ").encode(),
    "title-and-empty-rows": lambda text: ("Trials of March\n\n" + text.replace("\n", "\n,\n\n")).encode(),
    "quoted-decimal-commas": lambda text: (
        text.replace(",0.", ',"0,')
        .replace("\ni", '"\ni')
        .replace("\ng", '"\ng')
        .replace('score"', "score")[:-1]
        .encode()
        + b'"'
    ),
    "trailing-commas": lambda text: text.replace("\n", ",\n").encode(),
    "json-lines": lambda text: pl.read_csv(text.encode()).write_ndjson().encode(),
    "parquet": parquet,
}


@pytest.mark.parametrize("way", SAVED)
def test_the_way_of_saving_changes_nothing(run, way):
    Path("trials").write_bytes(SAVED[way](TRIALS))
    assert mtp.measure_voice("trials", threshold=0.5) == mtp.measure_voice(FOLDER / "trials.csv", threshold=0.5)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("label,score\n\ngenuine,high\n", "t.csv:3: `score` must be a number"),
        ("label,score\ngenuine,nan\n", "t.csv:2: `score`"),
        ("label,score\ngenuine,inf\n", "t.csv:2: `score`"),
        ("label,score\ngenuine,\n", "t.csv:2: `score`"),
        ('label,score\ngenuine,"1,234"\n', "t.csv:2: `score`"),
        ("label,score\ngenuine,0,5\n", "t.csv:2: the row has more cells"),
        ("label;score\ngenuine;950\ngenuine;1.200\n", "t.csv:3: `score`"),
        ("label,score\nmaybe,1\n", "t.csv:2: `label` must be `genuine`"),
        ("label,value\ngenuine,1\n", "t.csv:1: the column `score` is missing"),
        ("label,score,Score\ngenuine,1,2\n", "t.csv:1: two columns"),
        ("label,score\n", "t.csv:1: the table has no rows"),
        ("", "t.csv:1: the file is empty"),
        ("PAR1", "t.csv:1: the table cannot be read"),
    ],
)
def test_a_fault_names_its_row_and_cause(run, content, cause):
    Path("t.csv").write_text(content)
    code, _, err = run("measure", "voice", "t.csv")
    assert (code, err[: len(cause)]) == (1, cause)


def test_a_given_heading_wins_and_must_exist(run, measured):
    Path("t.csv").write_text("label,score,second\ngenuine,0.9,0.1\nimpostor,0.1,0.9\n")
    command = "voice", "t.csv", "--threshold", "0.5", "--column"
    assert measured(*command, "score=second")["metrics"]["voice_profile_false_accept_rate"] == 1
    assert "no column is headed" in run("measure", *command, "score=third").err


@pytest.mark.parametrize(
    ("events", "rates"),
    [
        ("request failure retry success", [0, 1]),
        ("request failure retry failure retry failure", [1, 1]),
        ("request failure retry", [1, 0]),
        ("request request success failure", [None, None]),
    ],
)
def test_a_request_has_one_outcome(measured, events, rates):
    Path("e.csv").write_text("time_ms,event\n" + "".join(f"{at},{own}\n" for at, own in enumerate(events.split())))
    metrics = measured("latency", "e.csv")["metrics"]
    assert [metrics["failure_rate"], metrics["retry_rate"]] == rates


@pytest.mark.parametrize(
    "text",
    [
        "event,at\naudio_start,2026-01-01T10:00:01-01:00\nspeech_end,2026-01-01T10:00:00\n",
        "event;time_ms\nspeech_end;2\naudio_start;2.800\n",
    ],
)
def test_a_time_with_two_readings_is_refused(run, text):
    Path("e.csv").write_text(text)
    assert run("measure", "latency", "e.csv").err.startswith("e.csv:3:")


@pytest.mark.parametrize("content", [b"\r\x01", b"a\rb", b'label,score\ngenuine,"'])
def test_stray_bytes_are_an_error_of_ours(run, content):
    Path("t.csv").write_bytes(content)
    code, _, err = run("measure", "voice", "t.csv", "--threshold", "0.5")
    assert code != 0
    assert err.startswith("t.csv")


@pytest.mark.parametrize("rows", ['genuine,"', 'genuine","\nimpostor,0.1\n', '"genuine,0.9\nimpostor,0.1\n'])
def test_a_stray_quotation_mark_gives_its_line_and_no_panic(tmp_path, capfd, rows):
    (tmp_path / "trials.csv").write_text("label,score\ngenuine,0.5\n" + rows)
    with pytest.raises(mtp.InvalidInput, match=r"trials\.csv:3"):
        mtp.measure_voice(tmp_path / "trials.csv")
    assert capfd.readouterr().err == ""
