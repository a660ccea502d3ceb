"""A result of each kind, in which every text that a user controls is hostile."""

import json
import shutil
from pathlib import Path

import mtp_core as mtp
from mtp_fixtures import FOLDER
from tests.judging.provider import Provider, Say
from tests.support import change

MARKUP = '"><img src=//a.invalid/x onerror=alert(1)><script>alert(1)</script>{{7*7}}\u202e'
HOSTILE = f"{MARKUP} {'W' * 120}"


def hostile_results(folder, bundle):
    def seglst(name, words):
        rows = [{"session_id": HOSTILE, "speaker": HOSTILE, "start_time": 0, "end_time": 5, "words": words}]
        (folder / name).write_text(json.dumps(rows))
        return folder / name

    said, heard = seglst("said.json", f"We pay 4 euros {HOSTILE}"), seglst("heard.json", f"We pay {MARKUP}!")
    (notes := folder / "notes.json").write_text(json.dumps({"summary_claims": [f"We pay 5 euros {HOSTILE}"]}))
    with Provider() as server:
        server.play = lambda _: Say(json.dumps({"comment": HOSTILE, "example": HOSTILE, "score": 40}))
        judge = mtp.Judge(engine="local", model="m", base_url=f"{server.url}/v1", repeats=2)
        judged = judge.run(notes, transcript=said, output=folder / "judged")
    manifest = shutil.copytree(bundle, folder / "bundle") / "manifest.json"
    texts = ["/provider_mode", "/baseline_comparisons/0/system", "/baseline_comparisons/1/not_run_reason"]
    texts += ["/parity_matrix/1/skip_reason", "/parity_matrix/0/baseline/baseline_id", "/qa_review_checklist/0/surface"]
    change(
        manifest, dict.fromkeys(texts, HOSTILE) | {"/parity_matrix/1/status": "skip", "/scenarios/0/surface": HOSTILE}
    )
    return {
        "proof": mtp.build_report(manifest),
        "score": mtp.compare(mtp.score(said, heard, name=HOSTILE, normalize="none")),
        "notes": mtp.compare_notes({HOSTILE: notes}, said),
        "judge": judged,
        "qoe": mtp.measure_qoe(Path(FOLDER, "measure/acmeConstantBandwidth_1_16_1"), app=HOSTILE),
    }


def long_meeting(folder, hours=2):
    """The reference and a hypothesis with an error in every seventh word, at 9,000 words an hour."""
    for name, wrong in ("ref", None), ("hyp", 0):
        lines = [
            f"m 1 s{turn * turn % 7 + (wrong == turn % 9)} {4 * turn} {4 * turn + 3.5} "
            + " ".join(
                "oops" if (10 * turn + n) % 7 == wrong else f"word{(turn * 31 + n * 17) % 997}" for n in range(10)
            )
            for turn in range(900 * hours)
        ]
        (folder / f"{name}.stm").write_text("\n".join(lines))
    return folder / "ref.stm", folder / "hyp.stm"
