"""What readers come to a page for, done in a browser."""

import re
import shutil

import pytest

import mtp_core as mtp
from tests.html.calls import write_calls
from tests.html.pages import MARKUP, long_meeting

playwright = pytest.importorskip("playwright.sync_api", reason="the `browser` extra is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

ANN, BOB = (f"Conference-room-on-the-third-floor-{name}" for name in ("Ann", "Bob"))
PHONE = {"width": 360, "height": 700}


def two_vendors(folder):
    """`good` errs only in `m7`, once. `poor` errs in all: wholly in the short `tiny`, and least in `m7`."""
    words = " ".join(f"w{number}" for number in range(19))
    lines = {"ref": ["tiny 1 Ann 0 1 yes"], "good": ["tiny 1 x 0 1 yes"], "poor": ["tiny 1 x 0 1 no"]}
    for number in range(8):
        name = f"m{number}"
        lines["ref"] += [f"{name} 1 {ANN} 0 100 {words} fin", f"{name} 1 {BOB} 100 200 {words} fin"]
        lines["ref"] += [f"{name} 1 {ANN} 200 230 bye"]
        lines["good"] += [f"{name} 1 x 0 100 {words} fin", f"{name} 1 y 100 200 {words} fin", f"{name} 1 x 200 230 bye"]
        wrong = words.replace("w1", "v1", 8 - number)
        lines["poor"] += [f"{name} 1 x 0 100 {wrong} fin", f"{name} 1 y 100 200 {words} fin", f"{name} 1 y 200 230 bye"]
    lines["ref"] += [f"m7 1 {ANN} {start} {start + 1} {word}" for start, word in ((300, "Oh"), (372, "Monró,"))]
    for name in "good", "poor":
        lines[name] += ["m7 1 x 300 301 oh", "m7 1 x 372 373 Monroe"]
    for name, speaker in ("ref", ANN), ("good", "x"), ("poor", "x"):
        lines[name] += [f"m6 1 {speaker} 231 231 ok"]  # A turn of no length gives a minor warning.
    for name, rows in lines.items():
        (folder / f"{name}.stm").write_text("\n".join(rows), encoding="utf-8")
    return mtp.compare(
        [mtp.score(folder / "ref.stm", folder / f"{name}.stm", normalize="basic") for name in ("poor", "good")]
    )


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    vendors = two_vendors(folder)
    return {
        "vendors": mtp.render_html(vendors),
        "hostile": mtp.render_html(vendors, rename={"poor": MARKUP}),
        "long": mtp.render_html(mtp.compare(mtp.score(*long_meeting(folder, 1), metrics=["wer"]))),
        "calls": mtp.render_html(mtp.measure_qoe(write_calls(folder / "calls"))),
    }


@pytest.fixture(scope="module")
def browser(pages):
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, pages, tmp_path):
    errors = []

    def show(name, html=None, **options):
        (file := tmp_path / "page.html").write_text(html or pages[name], encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(file.as_uri())
        return page

    yield show
    for context in browser.contexts:
        context.close()
    assert errors == []


def rows_of(table):
    return [row.split("\t") for row in table.locator("tbody tr").all_inner_texts()]


def test_a_phones_first_screen_says_who_is_better(show):
    page = show("vendors", viewport=PHONE)
    verdict = page.locator(".verdict")
    assert re.match(
        r"good is better than poor in word error rate: .* is significant \(p = 0.004\)", verdict.inner_text()
    )
    assert page.locator(".measure").first.bounding_box()["y"] < PHONE["height"]
    assert (page.locator(".minor li").count() > 0, page.locator(".minor li").first.is_visible()) == (True, False)


def test_the_worst_rate_is_first_and_a_heading_sorts(show):
    page = show("vendors")
    table = page.locator(".recordings")
    assert [row[:3] for row in rows_of(table)[:2]] == [["tiny", "poor", "100.0\xa0%"], ["m0", "poor", "19.5\xa0%"]]
    table.get_by_role("button", name=re.compile("^WER")).click()
    rates = [float(row[2].split()[0]) for row in rows_of(table)]
    assert (rates, len(rates)) == (sorted(rates), 18)
    table.get_by_role("button", name="Recording").click()
    assert rows_of(table)[0][0] == "m0"
    table.get_by_role("link", name="tiny").first.click()
    assert page.locator("details.card[open] > summary bdi").all_inner_texts() == ["tiny"]


def test_an_error_in_a_recording_that_is_not_drawn_is_found_with_its_own_time(show):
    page = show("vendors")
    assert page.locator("del", has_text="Monró").count() == 1  # Only `good` has m7 among its worst.
    page.get_by_role("searchbox").fill("monro,")
    assert rows_of(page.locator(".hits")) == [
        ["Monró,", "Monroe", "6:12", "m7", ANN, name] for name in ("poor", "good")
    ]
    assert page.inner_text(".search output") == "1 error of poor, 1 error of good."
    page.get_by_role("searchbox").fill("absent")
    assert (page.inner_text(".search output"), page.is_visible(".hits")) == ("No listed error has this word.", False)


def test_a_search_can_keep_to_one_system(show):
    page = show("hostile")
    page.get_by_role("searchbox").fill("monro,")
    for index, name in enumerate([MARKUP[:-1] + "\\u202e", "good"], 1):
        page.get_by_role("combobox").select_option(index=index)
        assert [row[-1] for row in rows_of(page.locator(".hits"))] == [name]
    page.get_by_role("combobox").select_option(label="All systems")
    assert len(rows_of(page.locator(".hits"))) == 2


def test_every_listed_confusion_leads_to_a_timeline(show):
    page = show("vendors")
    rows = page.locator("section > .scroll > .confusions tbody tr").all()
    assert len(rows) == 8
    for row in rows:
        row.get_by_role("link").click()
        recording = page.locator(row.get_by_role("link").get_attribute("href"))
        assert recording.locator("summary bdi").inner_text() == row.inner_text().split()[-1]
        assert recording.locator(".axis span").first.inner_text() != "0:00"


def test_found_text_stays_text(show):
    page = show("hostile")
    page.get_by_role("searchbox").fill("yes")
    assert (rows_of(page.locator(".hits"))[0][-1], page.locator("img").count()) == (MARKUP[:-1] + "\\u202e", 0)


def test_a_confusion_names_both_speakers_and_leads_to_its_place(show):
    page = show("vendors")
    first = page.locator(".confusions tbody tr").first
    assert first.inner_text().split() == [ANN, BOB, "labelled", "y", "3:20", "3:50", "30.0", "m0"]
    first.get_by_role("link").click()
    timeline = page.locator("details[open] .timeline")
    assert timeline.locator(".axis span").all_inner_texts() == ["2:30", "3:00", "3:30"]
    lane = timeline.locator("svg.confusion")
    lane.hover(position={"x": lane.bounding_box()["width"] * 0.9, "y": 5})
    assert timeline.locator("output").inner_text() == "Errors: Confused, 3:20 to 3:50"
    timeline.get_by_role("button", name="Zoom out").click()
    assert lane.get_attribute("viewBox") == "0 0 1000 1"


def test_on_a_phone_long_names_are_whole_and_rows_keep_their_names(show):
    page = show("vendors", viewport=PHONE)
    page.locator(".confusions a").first.click()
    name = page.locator("details[open] .timeline bdi").first
    assert name.evaluate("own => own.scrollWidth <= own.clientWidth")
    row_name = page.locator(".recordings tbody th").first
    left = row_name.bounding_box()["x"]
    assert page.locator(".recordings").evaluate("own => own.parentElement.scrollLeft = 200") == 200
    assert row_name.bounding_box()["x"] == pytest.approx(left, abs=1)


def test_a_diff_is_printed_only_on_request(show):
    page = show("long")

    def sheets():
        return len(re.findall(rb"/Type /Page\b", page.pdf(format="A4")))

    assert sheets() <= 3
    page.get_by_text("said, but not heard").click()
    assert sheets() > 10


def test_without_the_script_everything_can_be_read(show):
    page = show("vendors", java_script_enabled=False)
    assert (page.locator("button").count(), page.is_visible("input")) == (0, False)
    assert rows_of(page.locator(".recordings"))[0][0] == "tiny"
    page.get_by_text("The word errors of good").click()
    page.locator("details[open] details summary").click()
    assert page.locator("pre:visible").inner_text().split() == ["6:12", ANN, "Monró,", "Monroe"]


def test_the_policy_stops_a_script_that_was_changed(show, pages):
    assert show("vendors").locator("button").count() > 0
    changed = pages["vendors"].replace("MOST_HITS = 500", "MOST_HITS = 501")
    assert show("vendors", changed).locator("button").count() == 0


def test_the_worst_call_is_first_with_its_freeze_at_one_place_in_every_chart(show):
    page = show("calls")
    rows = rows_of(page.locator(".calls"))
    assert (len(rows), rows[0][:2]) == (25, ["call24", "Rebuffer ratio"])
    call = page.locator("article section").first
    assert call.locator(".freezes").inner_text() == "1 freeze: 60.0 s at 2:00."
    bands = call.locator("path.band").evaluate_all("all => all.map(own => [own.getBBox().x, own.getBBox().width])")
    assert bands == [pytest.approx([400, 200], abs=1)] * 5
    latency = call.locator("figure", has_text="One-way latency")
    assert "p95: 200\xa0ms" in latency.inner_text()
    spike = latency.locator("path.voice2").evaluate("own => own.getBBox().y")
    assert spike == pytest.approx(100 - 100 * 2500 / 3000, abs=0.1)
