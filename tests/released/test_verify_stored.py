"""`verify` on what earlier releases stored: an honest file holds, and naming a release excuses no edit."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest

import mtp_core as mtp
from tests.support import DELETE, REPORT_NAME, change, load

RELEASED = Path(__file__).parent
SCORES = [
    f"special/{name}.json" for name in "many copies baseline word_times absolute wrong_way partial western".split()
]
SCORE, NOTES, RUN = (f"out/{name}/result.json" for name in ("score", "notes", "run"))
REPORT, RESUMED = f"out/report/{REPORT_NAME}", f"special/resumed_report/{REPORT_NAME}"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    for archive in RELEASED.glob("*/*.tar.xz"):
        with tarfile.open(archive) as tar:
            tar.extractall(folder / archive.parent.name, filter="data")
    return folder


@pytest.fixture
def version():
    return "0.2.0"


@pytest.fixture
def copy(unpacked, version, tmp_path, monkeypatch):
    shutil.copytree(unpacked / version, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def changed(file):
    return [row["name"] for row in mtp.verify(file)["changes"]]


@pytest.mark.parametrize(
    ("version", "name"),
    [
        *((version, name) for version in ("0.1.0", "0.2.0") for name in SCORES),
        *(("0.2.0", f"special/{name}") for name in ("shared.json", "resumed")),
    ],
)
def test_an_honest_result_holds(unpacked, version, name):
    result = mtp.verify(unpacked / version / name)
    assert (result["changes"], result["made_by"], result["is_from_earlier_release"]) == ([], version, True)
    assert result["numbers"] > 0


@pytest.mark.parametrize("name", ["resumed_report", "western_report"])
def test_a_signed_proof_holds_with_its_failed_gates(unpacked, name):
    result = mtp.verify(unpacked / "0.2.0/special" / name, key=unpacked / "0.2.0/public.pem")
    assert (result["changes"], result["signature"], result["page"]) == ([], "valid", "earlier")
    assert mtp.validate(result).findings == []


def test_its_signature_vouches_for_its_page(copy, run):
    outcome = run("verify", "special/western_report", "--key", "public.pem")
    assert (outcome.code, "signature: valid" in outcome.out, "only a signature vouches" in outcome.out) == (0, 1, 1)
    with Path("special/western_report", REPORT_NAME).with_suffix(".html").open("a") as page:
        page.write("<p>Flawless")
    assert run("verify", "special/western_report", "--key", "public.pem").code == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("0.1.0/special/copies.json", "intervals and p-values are too small"),
        ("0.2.0/special/partial.json", "partial-hypothesis"),
        ("0.2.0/special/resumed_report", "the run was resumed"),
        ("0.2.0/out/run", "only a signature vouches for it, and none was checked"),
    ],
)
def test_verify_says_what_the_file_does_not(unpacked, run, name, words):
    outcome = run("verify", unpacked / name)
    assert (outcome.code, words in " ".join(outcome.out.split())) == (0, True)


@pytest.mark.parametrize("name", ["word_times", "western", "copies"])
def test_a_bundle_keeps_the_settings_of_a_stored_score(unpacked, tmp_path, name):
    result = unpacked / f"0.2.0/special/{name}.json"
    manifest, rates = load(mtp.init_bundle(tmp_path / "proof", results=result)), load(result)["systems"][0]["metrics"]
    speech = manifest["recompute"]["speech"]
    assert (speech["normalize"], speech["max_pause_s"], speech["find_offsets"]) == ("basic", None, False)
    assert manifest["metrics"]["wer"] == pytest.approx(rates["wer"]["rate"], abs=1e-6)


def test_a_stored_report_on_other_words_is_no_baseline(unpacked, tmp_path):
    for name in "said", "heard":
        (tmp_path / f"{name}.stm").write_text(f"call 1 Ann 0 9 we {name} it\n")
    (tmp_path / "result.json").write_text(
        json.dumps(mtp.compare(mtp.score(tmp_path / "said.stm", tmp_path / "heard.stm", normalize="basic")))
    )
    manifest = mtp.init_bundle(tmp_path / "proof", results=tmp_path / "result.json")
    with pytest.raises(mtp.UsageError, match="other references"):
        mtp.build_report(manifest, baseline=unpacked / "0.2.0/special/western_report")


def test_a_report_whose_verdict_a_correction_turns_does_not_hold(unpacked, run):
    assert "/verified" in changed(unpacked / "0.1.0" / REPORT)
    assert "upgrading.md" in run("verify", unpacked / "0.1.0" / REPORT).out
    real = mtp.verify(unpacked / "0.2.0/special/real_report", key=unpacked / "0.2.0/public.pem")
    assert (real["passed"], real["signature"]) == (False, "valid")


@pytest.mark.parametrize(
    ("name", "pointer", "value"),
    [
        (REPORT, "/metrics/wer", 0.008),
        (REPORT, "/score", 0.99),
        (REPORT, "/example", DELETE),
        (REPORT, "/measured_quality", DELETE),
        (REPORT, "/caveats", []),
        (REPORT, "/numbers/4/recomputed", 0.008),
        (REPORT, "/numbers/0/status", "recomputed"),
        (RESUMED, "/gates/1/value", 0.008),
        (RESUMED, "/metrics/wer", 0.008),
        (SCORE, "/systems/0/metrics/wer/rate", 0.008),
        (SCORE, "/systems/0/metrics/wer/interval", DELETE),
        (SCORE, "/systems/0/metrics/der", DELETE),
        (SCORE, "/systems/0/recordings/launch", DELETE),
        (SCORE, "/gates/0/value", 0.008),
        (SCORE, "/gates/0/reason", "wer is 0.008; the gate allows at most 0.5"),
        (NOTES, "/hallucination_rate", 0.008),
        (RUN, "/systems/0/resources/real_time_factor", 1e-6),
    ],
)
def test_an_edited_file_does_not_hold(copy, name, pointer, value):
    assert pointer in changed(change(name, {pointer: value}))


@pytest.mark.parametrize(("name", "gate"), [(SCORE, 0), (RESUMED, 0), (RESUMED, 1)])
def test_an_edited_sentence_fails_or_is_never_shown(copy, name, gate):
    change(name, {f"/gates/{gate}/message": "it is 0.00123, which is flawless"})
    assert changed(name) or "flawless" not in mtp.render_html(name)


@pytest.mark.parametrize("claimed", ["0.1.0", "0.2.0"])
def test_a_copy_of_the_reference_is_not_verified_by_naming_a_release(copy, claimed):
    Path("copied.json").write_text(
        json.dumps(mtp.compare(mtp.score("meeting/ref.stm", shutil.copy("meeting/ref.stm", "copy.stm"))))
    )
    mtp.write_report(mtp.init_bundle("copied", results="copied.json"), "copied_report", page=False)
    report = Path("copied_report", REPORT_NAME)
    assert [warning["rule"] for warning in load(report)["warnings"]] == ["evidence-copied"]
    as_then = {"/mtp_version": claimed, "/measurements": DELETE, "/findings": DELETE, "/passed": DELETE}
    change(report, as_then | {"/warnings": [], "/verified": True, "/not_verified_reasons": []})
    assert {"/warnings", "/verified"} <= set(changed(report))
