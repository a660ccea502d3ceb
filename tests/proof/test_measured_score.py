"""The real lane: a bad product gets a bad result, and a number shows what it rests on."""

import re
import shutil
import wave
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from tests.support import DELETE, REPORT_NAME, change, load, save

GATES = ["--strict", "--require-verified", "--require-publishable", "--min-score", "0.8"]
PRODUCT, REFERENCE = Path("bundle/meeting/product.vtt"), Path("bundle/meeting/reference.stm")


def filled_report(manifest, changes=None, **options):
    """Without the routes, baselines and scenarios, which take most of the time."""
    slow = [
        f"/recompute/{name}" for name in ("routes", "baselines", "adversarial") if name in load(manifest)["recompute"]
    ]
    mtp.fill_manifest(change(manifest, dict.fromkeys(slow, DELETE) | (changes or {})))
    return mtp.build_report(manifest, **options)


def rules(report):
    return [warning["rule"] for warning in report["warnings"]]


def caveats(report):
    return " | ".join(caveat["message"] for caveat in report["caveats"])


def number(report, name, section="metrics", row=None):
    (found,) = (n for n in report["numbers"] if (n["section"], n["row"], n["name"]) == (section, row, name))
    return found


def rewrite_product(**columns):
    frame = mtp.read_transcript(PRODUCT).frame
    mtp.write_transcript(
        mtp.read_transcript(frame.with_columns(**{k: v(frame[k]) for k, v in columns.items()})), PRODUCT
    )


def bananas(texts):
    return texts.str.replace_all(r"\S+", "banana")


def anonymous(speakers):
    return "SPEAKER_0" + speakers.rank("dense").cast(str)


def test_the_example_passes_every_gate_as_a_real_product(example, run):
    assert run("report", change(example, {"/example": DELETE}), "-o", "out", *GATES).code == 0
    report = load(Path("out", REPORT_NAME))
    metrics = report["metrics"]
    assert report["measured_quality"] == {
        "transcript_quality": pytest.approx(1 - metrics["wer"]),
        "diarization_quality": pytest.approx(1 - metrics["der"]),
        "speaker_identity_quality": pytest.approx(1 - metrics["speaker_attributed_wer"]),
        "consent_retention_quality": 1,
    }
    assert report["score"] == report["measured_score"] == min(report["measured_quality"].values()) < 0.88
    assert "Its maker declares 88.0" in mtp.render_html("out")


def test_a_product_that_hears_only_bananas_fails(example, run):
    rewrite_product(text=bananas)
    report = filled_report(example, {"/example": DELETE}, min_score=0.8)
    assert (report["score"], report["publishable"]) == (0, False)
    assert "`transcript_quality` is declared as" in " ".join(report["not_publishable_reasons"])
    assert (report["measured_score"], report["verified"], report["gates"][0]["passed"]) == (0, False, False)
    assert rules(report) == ["quality-overstated"] * 2
    assert run("report", example, "-o", "out", *GATES).code == 1
    page = mtp.render_html(mtp.write_report(example, "out"))
    assert "Poor: transcription" in page
    assert not re.search(r'headline good|good">\s*<b>(Transcription|Speakers)', page)


@pytest.mark.parametrize(("declared", "expected"), [(0.966, []), (0.967, ["quality-overstated"]), (0.1, [])])
def test_a_quality_may_be_five_points_above_the_measured_one(example, declared, expected):
    report = filled_report(example, {"/metrics/transcript_quality": declared}, min_score=0.8)
    assert rules(report) == expected
    assert report["gates"][0]["passed"] == (declared > 0.8)
    assert report["score"] == min(declared, report["measured_score"])


def test_the_worst_rate_of_voice_profiles_lowers_identity(example):
    report = filled_report(example, {"/recompute/voice/threshold": 0.99})
    assert report["measured_quality"]["speaker_identity_quality"] == pytest.approx(
        1 - report["metrics"]["voice_profile_false_reject_rate"]
    )


def test_a_gate_says_when_the_score_is_only_declared(bundle):
    report = mtp.build_report(bundle, min_score=0.5, at_most={"wer": 1})
    assert report["measured_score"] is None
    assert set(report["not_measured_reasons"]) == {*report["measured_quality"], "measured_score"}
    score, limit = report["gates"]
    assert score["passed"]
    assert "only declared" in score["message"]
    assert (limit["passed"], limit["value"]) == (False, None)


def test_fill_writes_a_quality_only_where_none_is_declared(example):
    report = filled_report(example, {"/metrics/transcript_quality": None})
    assert report["metrics"]["transcript_quality"] == report["measured_quality"]["transcript_quality"]
    assert report["metrics"]["speaker_identity_quality"] == 0.88


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (["--max", "wer=9%", "--max", "sa_wer=0.14", "--min", "transcript_quality=0.9", "--max", "ttfa_ms=900"], 0),
        (["--max", "wer=8%"], 1),
        (["--min", "active_speaker_f1=0.95"], 1),
        (["--max", "ttfa_ms@offline_mode=100"], 1),
        (["--max", "cpu_percent@offline_mode=1000"], 1),
        (["--max", "wer@nowhere=0.5"], 2),
        (["--max", "were=0.5"], 2),
        (["--max", "ttfa_ms=nan"], 2),
    ],
)
def test_any_recomputed_metric_can_be_gated(example, run, flags, code):
    assert run("report", example, "-o", "out", *flags).code == code


@pytest.mark.parametrize(
    ("original", "member"),
    [
        ("reference.stm", "speech/hypothesis"),
        ("true_notes.md", "notes/generated"),
        ("reference.stm", "routes/offline_mode/hypothesis"),
    ],
)
def test_a_copy_of_the_reference_is_not_verified(example, original, member):
    shutil.copy(f"bundle/meeting/{original}", f"bundle/copy-{original}")
    findings = mtp.fill_manifest(change(example, {f"/recompute/{member}": f"copy-{original}"}))["findings"]
    assert ("evidence-copied", f"/recompute/{member}") in [
        (finding["rule"], finding["pointer"]) for finding in findings
    ]
    assert not mtp.build_report(example)["verified"]


def test_a_reference_in_another_format_stands_beside_the_headline(example):
    mtp.write_transcript(mtp.read_transcript(REFERENCE), PRODUCT)
    assert "not one word is wrong" in caveats(filled_report(example))


def test_one_word_and_five_events_stand_beside_the_headline(example):
    Path("bundle/word.stm").write_text("launch 1 Mina 0 1 hello\n")
    Path("bundle/word.vtt").write_text("WEBVTT\n\n00:00.000 --> 00:01.000\n<v Mina>Hello.\n")
    events = "speech_end,0 turn_detected,200 audio_start,900 barge_in,1000 audio_stop,1100".split()
    Path("bundle/five.csv").write_text("\n".join(["event,time_ms", *events]))
    changes = {"speech/reference": "word.stm", "speech/hypothesis": "word.vtt", "latency/events": "five.csv"}
    report = filled_report(example, {f"/recompute/{member}": name for member, name in changes.items()})
    assert "only 1 word in 1 recording" in caveats(report)
    assert "latency rests on only 1 event pair" in caveats(report)
    assert number(report, "p95_end_to_end_latency_ms")["interval"] is None
    first_screen = mtp.render_html(mtp.write_report(example, "out")).partition('id="quality"')[0]
    assert not re.search(r'headline good|good">\s*<b>Transcription', first_screen)
    assert "only 1 word" in first_screen


@pytest.mark.parametrize(
    ("member", "value", "rule"),
    [
        ("/recompute/speech/collar_total_s", 3, "lenient-setting"),
        ("/recompute/speech/word_collar_s", 600, "lenient-setting"),
        ("/recompute/speech/unit", "char", "lenient-setting"),
        ("/recompute/notes/threshold", 1e-9, "lenient-setting"),
        ("/recompute/speech/uem", "second.uem", "uem-coverage"),
        ("/dataset_sources/0/sample_count", 100, "sample-count"),
        ("/evidence/audio", "click.wav", "audio-too-short"),
        ("/recompute/speech/audio", "click.wav", "audio-too-short"),
    ],
)
def test_what_empties_a_number_is_a_warning(example, member, value, rule):
    Path("bundle/second.uem").write_text("launch 1 1 2\n")
    with wave.open("bundle/click.wav", "wb") as sound:
        sound.setparams((1, 2, 8_000, 0, "NONE", ""))
        sound.writeframes(bytes(800))
    report = filled_report(example, {member: value})
    assert (rule, member) in [(warning["rule"], warning["pointer"]) for warning in report["warnings"]]
    assert not report["verified"]


@pytest.mark.parametrize(
    ("member", "value", "words"),
    [
        ("speech/collar_total_s", 0.5, "collar of 0.5 s"),
        ("speech/skip_overlap", True, "talk at once"),
        ("notes/threshold", 0.7, "from 0.7"),
        ("speech/uem", "most.uem", "the UEM scores"),
    ],
)
def test_a_usual_setting_is_only_a_caveat(example, member, value, words):
    Path("bundle/most.uem").write_text("launch 1 0 60\nlaunch 1 30 70\n")
    report = filled_report(example, {f"/recompute/{member}": value})
    assert report["verified"]
    assert words in caveats(report)


def test_every_recomputed_number_has_its_denominator_and_an_interval_or_a_reason(example):
    report = load(Path("out", REPORT_NAME))
    quantities = [n for n in report["numbers"] if n["status"] == "recomputed" and type(n["recomputed"]) is float]
    assert len(quantities) > 150
    for entry in quantities:
        assert entry["total"] > 0
        assert entry["total_unit"]
        assert entry["interval_note"]
        if entry["interval"]:
            assert entry["interval"][0] - 1e-6 <= entry["recomputed"] <= entry["interval"][1] + 1e-6
    assert (number(report, "wer")["total"], number(report, "wer")["total_unit"]) == (216, "word")
    assert number(report, "voice_profile_false_reject_rate")["interval"] == pytest.approx([0.0691, 0.2417], abs=1e-4)


def test_anonymous_labels_get_no_speaker_attributed_wer_and_no_credit(example):
    rewrite_product(speaker=anonymous)
    result = mtp.fill_manifest(change(example, {"/metrics/speaker_attributed_wer": None}))
    assert load(example)["metrics"]["speaker_attributed_wer"] is None
    assert any("speaker_map" in remark for remark in result["remarks"] if "speaker_attributed_wer" in remark)
    report = filled_report(example, {"/metrics/speaker_attributed_wer": 0.1})
    assert (report["measured_score"], report["verified"]) == (0, False)


def test_a_blocker_names_its_metric_and_value(example):
    filled_report(example, {"/generated_artifact_scores/5/threshold": 0.01})
    page = mtp.render_html(mtp.write_report(example, "out", at_most={"der": 0.05}))
    assert "Hallucination rate is 7.1 %, where at most 1.0 % is wanted" in page
    assert re.search(r"Diarization error rate \(DER\) is 10.0\s%, where at most 5.0\s% is wanted", page)
    assert "/generated_artifact_scores/" not in page


def test_a_stressor_gets_its_own_numbers_and_a_map_holds_for_one_recording(example):
    for name, speaker, heard in ("quiet", "Ann", "we ship on friday"), ("loud", "Bo", "we sip on fry"):
        for side, label, words in ("refs", speaker, "we ship on friday"), ("hyps", "spk0", heard):
            Path("bundle", side).mkdir(exist_ok=True)
            Path("bundle", side, f"{name}.stm").write_text(f"{name} 1 {label} 0 2 {words}\n")
    speech = {
        "reference": "refs",
        "hypothesis": "hyps",
        "speaker_map": {"quiet": {"spk0": "Ann"}, "loud": {"spk0": "Bo"}},
    }
    changes = {"/recompute/speech": speech, "/recompute/stressors": {"noise": ["loud"], "music": ["quiet", "loud"]}}
    report = filled_report(example, changes, at_most={"wer@noise": 0.3, "wer@music": 0.3})
    assert report["metrics"]["speaker_attributed_wer"] == 0.25
    assert [(gate["value"], gate["passed"]) for gate in report["gates"]] == [(0.5, False), (0.25, True)]
    assert load(example)["stressors"] == ["music", "noise", "babble", "overlap", "far_field"]
    for member, wrong in ("stressors/noise", ["lowd"]), ("speech/speaker_map", {"lowd": {"spk0": "Bo"}}):
        (error,) = mtp.validate(
            change(shutil.copy(example, "bundle/wrong.json"), {f"/recompute/{member}": wrong})
        ).errors
        assert "did you mean `loud`" in error.message


TURNS = [("Ann", "we ship on friday"), ("Bo", "i will tell sales"), ("Ann", "and book the room"), ("Cy", "fine by me")]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(
    st.permutations(range(len(TURNS))),
    st.lists(st.sampled_from(["word", "name", "drop", "cut"]), min_size=4, max_size=4),
)
def test_a_worse_hypothesis_never_raises_the_measured_score(tmp_path, order, damages):
    rows = [
        {"session_id": "m", "speaker": speaker, "start_time": 3 * index, "end_time": 3 * index + 2, "words": words}
        for index, (speaker, words) in enumerate(TURNS)
    ]
    save(tmp_path / "reference.json", rows)
    speech = {"reference": "reference.json", "hypothesis": "m.json"}
    claims = ["transcription", "diarization", "speaker_identity"]
    manifest = save(tmp_path / "manifest.json", {"product": "it", "claims": claims, "recompute": {"speech": speech}})
    scores = [1]
    for index, damage in zip(order, damages, strict=True):
        row = rows[index]
        rows[index] = {
            "word": row | {"words": re.sub(r"^\w+", "banana", row["words"])},
            "name": row | {"speaker": f"Stranger {index}"},
            "cut": row | {"end_time": row["end_time"] - 1},
            "drop": None,
        }[damage]
        save(tmp_path / "m.json", [row for row in rows if row])
        scores.append(mtp.build_report(manifest)["measured_score"])
    assert scores == sorted(scores, reverse=True)
    assert scores[-1] < 1
