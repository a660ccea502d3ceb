"""The real model on a real call."""

import shutil

import pytest

import mtp_core as mtp
from tests.support import SHARED, needs_shared

CALL = SHARED / "data/audio/call"

pytestmark = needs_shared


@pytest.fixture(scope="module")
def whisper_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whisper")
    mtp.stress(CALL / "sample.flac", CALL / "sample.stm", output=folder / "suite", conditions=["babble:0"])
    options = {"language": "en", "normalize": "whisper_english"}
    return folder / "run", mtp.run(folder / "suite", {"tiny": "whisper:tiny"}, output=folder / "run", **options)


def test_whisper_hears_a_clean_call_and_loses_words_in_babble(whisper_run):
    folder, result = whisper_run
    (tiny,) = result["systems"]
    assert tiny["tags"]["condition=clean"]["wer"]["rate"] < 0.2
    assert tiny["tags"]["condition=babble:0"]["wer"]["against_clean"]["difference"] > 0.1
    assert (tiny["worst_conditions"]["wer"], tiny["failures"]) == ("condition=babble:0", [])
    assert 100 < tiny["resources"]["peak_memory_mb"] < 1000
    assert (result["run"]["synthetic"], mtp.verify(folder)["changes"]) == (False, [])


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_page_plays_the_worst_stretch_and_fits_a_phone(whisper_run):
    playwright = pytest.importorskip("playwright.sync_api", reason="the `browser` extra is not installed")
    folder, result = whisper_run
    worst = result["run"]["excerpts"][0]
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 360, "height": 700})
        page.goto((folder / "result.html").as_uri())
        clip = page.locator(".excerpt").first
        decoded_seconds = clip.locator("audio").evaluate(
            "audio => audio.readyState ? audio.duration"
            " : new Promise(done => { audio.onloadedmetadata = audio.onerror = () => done(audio.duration) })"
        )
        assert decoded_seconds == pytest.approx(worst["end_s"] - worst["start_s"], abs=0.3)
        assert "babble" in clip.locator("h3").inner_text()
        assert clip.locator(".diff del").count() > 0
        assert page.locator(".severity .steps").inner_text().split() == ["clean", "0"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360
