"""A user's program that calls every public function. The tests run it, and check it with `mypy --strict`."""

import io
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import mtp_core as mtp
from mtp_fixtures import FOLDER

REFERENCE, HYPOTHESIS, NOTES = FOLDER / "meeting/ref.stm", FOLDER / "meeting/zoom.vtt", FOLDER / "meeting/notes.md"


def results() -> dict[str, Mapping[str, object]]:
    """The result of each function that returns a document. This writes into the working directory."""
    write_inputs()
    manifest = mtp.init_bundle("bundle", example=True)
    (scenario,) = mtp.generate_scenarios("cases", seed=1, classes=["malformed_artifact_shape"])
    shutil.copytree(Path("cases", scenario["class"], "sample_output"), Path("outputs", scenario["class"]))
    measure = FOLDER / "measure"
    review = mtp.draw_review([HYPOTHESIS])
    return {
        "build_report": mtp.build_report(manifest),
        "write_report": mtp.write_report(manifest, "report"),
        "verify": mtp.verify("report"),
        "fill_manifest": mtp.fill_manifest(manifest, dry_run=True),
        "compare": mtp.compare(mtp.score(REFERENCE, HYPOTHESIS)),
        "compare_results": mtp.compare_results("report", "report"),
        "result_history": mtp.result_history(["report"]),
        "draw_review": mtp.draw_review([HYPOTHESIS]),
        "score_review": mtp.score_review(review, {"ours": HYPOTHESIS}),
        "score_notes": mtp.score_notes(NOTES, REFERENCE),
        "compare_notes": mtp.compare_notes({"ours": NOTES}, REFERENCE),
        "calibrate": mtp.calibrate("labels.jsonl"),
        "calibrate_planted": mtp.calibrate_planted(NOTES, REFERENCE),
        "generate_scenarios": scenario,
        "run_scenarios": mtp.run_scenarios("true {input} {output}", classes=[scenario["class"]]),
        "check_scenarios": mtp.check_scenarios("cases", "outputs", classes=[scenario["class"]]),
        "review_logs": mtp.review_logs([FOLDER / "logs/capture.jsonl", FOLDER / "logs/speakers.jsonl"]),
        "measure_av": mtp.measure_av(measure / "faces_truth.csv", measure / "faces_predicted.csv"),
        "measure_latency": mtp.measure_latency(measure / "events.csv"),
        "measure_voice": mtp.measure_voice(measure / "trials.csv", threshold=0.5),
        "measure_qoe": mtp.measure_qoe(measure / "acmeConstantBandwidth_1_16_1"),
        "synth": mtp.synth("script.txt", output="spoken"),
        "stress": mtp.stress("spoken", output="suite", conditions=["noise:10"]),
        "plan_run": mtp.plan_run("suite", {"theirs": "deepgram:nova-3"}, live=True),
        "run": mtp.run("suite", {"ours": lambda audio: "Good morning."}, output="run"),
        "list_datasets": mtp.list_datasets(),
        "prepare_dataset": mtp.prepare_dataset("qmsum", "prepared", source="qmsum"),
        "score_dataset": mtp.score_dataset("prepared", "answers.jsonl"),
    }


def write_inputs() -> None:
    said = "The battery costs four euros."
    labels = [
        {"source": said, "claim": said, "faithful": True},
        {"source": said, "claim": "The screen was cancelled.", "faithful": False},
    ]
    meeting = {
        "meeting_transcripts": [{"speaker": "Marketing", "content": said}],
        "general_query_list": [{"query": "Summarize.", "answer": said}],
        "specific_query_list": [],
        "topic_list": [],
    }
    Path("script.txt").write_text("Ann: Good morning, everyone.")
    Path("labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    Path("qmsum/data/ALL/test").mkdir(parents=True)
    Path("qmsum/data/ALL/test/ES1.json").write_text(json.dumps(meeting))
    Path("answers.jsonl").write_text(json.dumps({"id": "qmsum-p0-ES1-general-0", "summary": said}))


def other_correct_uses(text: str) -> list[object]:
    """Only type-checked."""
    transcript = mtp.read_transcript(HYPOTHESIS)
    report = mtp.build_report("manifest.json")
    notes = mtp.score_notes(NOTES, transcript)
    return [
        report["score"],
        notes["hallucination_rate"],
        mtp.validate(report).valid,
        mtp.validate(io.StringIO(text)).findings,
        mtp.validate([{"event": "permission_asked"}]).to_dict()["valid"],
        mtp.validate(mtp.load_artifact(transcript.to_artifact())),
        mtp.load_manifest(b"{}", lane=text).provider_mode,
        [mtp.load_schema(name)["title"] for name in mtp.list_contracts()],
        mtp.format_transcript(transcript, "vtt").decode(),
        mtp.write_transcript(transcript, "out.vtt"),
        mtp.compare(mtp.score_pairs("pairs.csv")),
        mtp.score_review(mtp.draw_review(["a.vtt", "b.vtt"]), {"a": "a.vtt"})["more_to_halve"],
        mtp.score_texts(["a b"], ["a c"], normalize="none")["wer"].parts["deletions"],
        mtp.render_html(notes).upper(),
        mtp.measurement_frame(notes).height,
        mtp.copy_prompts("prompts"),
        mtp.parse_zoom_vtt(text),
        list(mtp.iter_speaker_turns(text)),
    ]


def mistakes() -> None:
    """Only type-checked. Each comment gives the error that mypy must report on its line."""
    mtp.score_notes(NOTES, REFERENCE)["halucination_rate"]  # error: typeddict-item
    mtp.build_report("manifest.json")["scor"]  # error: typeddict-item
    mtp.score(12, None)  # error: arg-type
