"""Both reviews, done by keyboard in Chromium. Each step waits for what it needs, so the machine's load is no matter."""

import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.html.pages import MARKUP
from tests.html.test_browser import LOWEST_CONTRAST
from tests.review.serving import DRAFT, answers, notes_review, served, speech_review
from tests.support import change, load

playwright = pytest.importorskip("playwright.sync_api", reason="the `browser` extra is not installed")
pytestmark = [
    pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH"),
    pytest.mark.usefixtures("run"),
]
PATIENCE_MS = 120_000
expect = playwright.expect
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        arguments = ["--no-proxy-server", "--autoplay-policy=no-user-gesture-required"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        faults = []
        context.on("weberror", lambda fault: faults.append(fault.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on("dialog", lambda own: own.accept() if own.type == "beforeunload" else faults.append(own.message))
        yield context.new_page()
        assert faults == []


@contextmanager
def command():
    # A shell's background job, as CI's may be, inherits an ignored Ctrl-C.
    program = "import signal, mtp_cli.app as a; signal.signal(signal.SIGINT, signal.default_int_handler); a.main()"
    arguments = [sys.executable, "-c", program, "review", "review.json"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().strip()
            yield process
        finally:
            process.kill()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def sound(page, condition):
    """Waits until it is true of the audio element. Playwright's own waiting needs `eval`, which the page forbids."""
    assert page.evaluate(f"""async () => {{
        const end = Date.now() + {PATIENCE_MS};
        while (!sound.{condition} && Date.now() < end) await new Promise(resolve => setTimeout(resolve, 20));
        return sound.{condition};
    }}""")


def at(page, place, saved):
    expect(page.locator("#place")).to_have_text(place)
    expect(page.locator("#status")).to_have_text(f"{saved} saved")


def at_clip(page, number, saved):
    at(page, f"Clip {number} of 4", saved)
    expect(page.locator("#time")).to_contain_text("/")
    sound(page, "played.length")


def sign(page):
    page.get_by_label("Your name").fill("Ann")
    press(page, "Enter")


def test_a_review_of_speech_with_a_reload_and_a_kill(page):
    speech_review()
    words = page.locator("#words")
    with command() as first:
        page.goto(first.address)
        sign(page)
        at_clip(page, 1, 0)
        assert page.locator("#marked mark").all_text_contents() == ["paint", ""]
        press(page, "Tab", "ArrowDown", "Tab", "ArrowDown")
        expect(words).to_have_value("𝒜 we faint the kiln door shut today")
        press(page, "ArrowDown", *"ajar", "Shift+Tab", "Shift+Tab")
        page.keyboard.type("<b>tint")
        page.reload()
        at_clip(page, 1, 0)
        assert page.locator("#marked mark").all_text_contents() == ["<b>tint", "ajar"]
        press(page, "Enter")
        at_clip(page, 2, 1)
        first.kill()
        first.wait()
        press(page, "ControlOrMeta+a", "Delete", "Enter")
        expect(page.locator("#trouble")).to_contain_text("has stopped")
    assert answers() == ["𝒜 we <b>tint the kiln door ajar today", None, None, None]
    with command() as second:
        page.goto(second.address)
        at_clip(page, 3, 2)
        sound(page, "ended")
        press(page, "Enter")
        at_clip(page, 4, 3)
        press(page, "PageDown", "PageUp")
        at_clip(page, 3, 3)
        page.keyboard.type("so ")
        press(page, "Enter")
        at_clip(page, 4, 3)
        page.keyboard.type("and ")
        press(page, "Enter")
        at(page, "Done", 4)
        second.send_signal(signal.SIGINT)
        assert (second.wait(), "mtp score review.json" in second.stderr.read()) == (0, True)
    assert (answers()[1:], load("review.json")["reviewer"]) == (["", f"so {DRAFT}", f"and {DRAFT}"], "Ann")


def test_a_draft_is_no_answer_until_its_clip_was_heard(page):
    speech_review(seconds=20, reviewer="Ann")
    # The page cannot start the sound, so time stands still.
    page.add_init_script(
        "const media = HTMLMediaElement.prototype; media.start = media.play; media.play = async () => {}"
    )
    with served() as server:
        page.goto(server.address)
        sound(page, "duration")
        page.evaluate("sound.currentTime = 17")
        for keys, time_s in ("Control+j", 14), ("Control+k", 0):
            press(page, keys)
            assert page.evaluate("sound.currentTime") == time_s
        press(page, "Control+l")
        assert page.evaluate("sound.playbackRate") == 0.7
        press(page, "Enter")
        page.evaluate(
            "sound.currentTime = 19.5; sound.start(); new Promise(end => sound.addEventListener('ended', end))"
        )
        press(page, "Enter")
        expect(page.locator("#hint")).to_contain_text("Hear the clip")
        at(page, "Clip 1 of 4", 0)
        expect(page.locator("#words")).to_have_value(DRAFT)
    assert answers() == [None] * 4


def test_a_second_tab_replaces_no_answer_unseen(page):
    speech_review(reviewer="Ann")
    other = page.context.new_page()
    with served() as server:
        for tab in page, other:
            tab.goto(server.address)
            at_clip(tab, 1, 0)
        page.locator("#words").fill("first")
        press(page, "Enter")
        at_clip(page, 2, 1)
        other.locator("#words").fill("second")
        press(other, "Enter")
        expect(other.locator("#hint")).to_contain_text("“first”")
        at_clip(other, 1, 1)
        assert (answers()[0], other.locator("#words").input_value()) == ("first", "second")
        press(other, "Enter")
        at_clip(other, 2, 1)
    assert answers()[0] == "second"


@pytest.mark.parametrize(
    ("draft", "disputed", "changed"),
    [
        ("b c d", [(0, 0, "a"), (2, 3, ""), (5, 5, "e f")], "a b d e f"),
        ("a b c", [(0, 1, ""), (4, 5, "")], "b"),
        ("我们𠮷天开会", [(2, 3, "明"), (6, 6, "吧")], "我们明天开会吧"),
        ("", [(0, 0, "yes")], "yes"),
    ],
)
def test_each_reading_is_one_key_away_and_so_is_the_way_back(page, draft, disputed, changed):
    speech_review(reviewer="Ann")
    disputes = [{"start": start, "end": end, "others": [other]} for start, end, other in disputed]
    change(Path("review.json"), {"/items/0/draft": draft, "/items/0/disputed": disputes})
    with served() as server:
        page.goto(server.address)
        at(page, "Clip 1 of 4", 0)
        press(page, *["Tab", "ArrowDown"] * len(disputed))
        assert page.locator("#words").input_value() == changed
        press(page, *["ArrowUp", "Shift+Tab"] * len(disputed))
        assert page.locator("#words").input_value() == draft


def judge_row(page, number, item):
    at(page, f"Row {number} of 4", number - 1)
    expect(page.locator("#lines > div")).to_have_count(201 if item["notes"] is None else 3)
    if "kiln" in item["text"]:
        expect(page.locator("#lines .current")).to_contain_text("I paint the kiln door")
        expect(page.locator("#lines .current")).to_be_in_viewport()
        press(page, "/")
        page.keyboard.type("FERRY")
        expect(page.locator("#found")).to_have_text("Match 1 of 1")
        expect(page.locator("#lines .current mark")).to_be_in_viewport()
        press(page, "Escape")
    assert MARKUP.removesuffix("\u202e") in page.locator("#lines").text_content()
    assert page.locator("main img, main script").count() == 0
    page.wait_for_timeout(300)  # A sooner key is taken for a bounce.
    press(page, "y" if re.search("kiln|roof", item["text"]) else "n")


def test_a_review_of_notes_with_a_kill(page):
    items = notes_review()["items"]
    with command() as first:
        page.goto(first.address)
        sign(page)
        for number in 1, 2:
            judge_row(page, number, items[number - 1])
        at(page, "Row 3 of 4", 2)
    with command() as second:
        page.goto(second.address)
        for number in 3, 4:
            judge_row(page, number, items[number - 1])
        at(page, "Done", 4)
        second.send_signal(signal.SIGINT)
        assert (second.wait(), "--review review.json" in second.stderr.read()) == (0, True)
    given = {item["text"].split()[1]: answer for item, answer in zip(items, answers(), strict=True)}
    assert given == {"paints": "supported", "buys": "unsupported", "roof": "supported", "agenda": "omitted"}


@pytest.mark.parametrize("draw", [speech_review, notes_review])
def test_it_is_readable_on_a_phone_in_light_and_dark(page, draw):
    draw(reviewer="Ann")
    page.set_viewport_size({"width": 360, "height": 700})
    with served() as server:
        page.goto(server.address)
        expect(page.locator("#marked mark, #lines p").first).to_be_attached()
        page.evaluate("marked.remove()")  # Its text is transparent.
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert page.evaluate("document.documentElement.scrollWidth") == 360
            assert page.evaluate(LOWEST_CONTRAST) >= 4.5
