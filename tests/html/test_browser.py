import shutil

import pytest

import mtp_core as mtp
from tests.html.pages import MARKUP, hostile_results, long_meeting

playwright = pytest.importorskip("playwright.sync_api", reason="the `browser` extra is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")

# The lowest WCAG contrast of any text against what lies behind it.
LOWEST_CONTRAST = """() => {
    const parts = colour => colour.match(/[\\d.]+/g).map(Number);
    const light = colour => parts(colour).slice(0, 3).map(v => v / 255)
        .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
        .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = own => parts(getComputedStyle(own).backgroundColor)[3] === 0
        ? behind(own.parentElement) : getComputedStyle(own).backgroundColor;
    const texts = [...document.body.querySelectorAll("*")]
        .filter(own => [...own.childNodes].some(node => node.nodeType === 3 && node.data.trim()));
    return Math.min(...texts.map(own => light(getComputedStyle(own).color) / light(behind(own)))
        .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def pages(pristine_example, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NO_PROXY", "127.0.0.1")
        results = hostile_results(folder, pristine_example / "bundle")
    pages = {name: mtp.render_html(own) for name, own in results.items()} | {"all": mtp.render_html(*results.values())}
    return pages | {"long": mtp.render_html(mtp.compare(mtp.score(*long_meeting(folder))))}


@pytest.fixture(scope="module")
def browser(pages):
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, pages, tmp_path):
    def show(name, **options):
        (file := tmp_path / "page.html").write_text(pages[name], encoding="utf-8")
        page = browser.new_page(offline=True, **options)
        page.heard = []
        page.on("request", lambda request: request.url == file.as_uri() or page.heard.append(request.url))
        for event in "dialog", "console", "pageerror":
            page.on(event, lambda own: page.heard.append(str(own)))
        page.goto(file.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(own => own.open = true)")
        return page

    return show


EVERY_PAGE = pytest.mark.parametrize("name", ["proof", "score", "notes", "judge", "qoe", "all"])


@EVERY_PAGE
def test_hostile_text_stays_text_and_nothing_is_fetched(show, name):
    page = show(name)
    assert (page.heard, page.locator("main script, img, iframe, object, [onerror]").count()) == ([], 0)
    assert page.locator("script").count() == (name in ("score", "qoe", "all"))
    text = page.locator("main").text_content()
    assert (MARKUP.replace("\u202e", "\\u202e") in text, "\u202e" in text) == (True, False)


@EVERY_PAGE
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_is_readable_on_a_phone_in_light_and_dark(show, name, scheme):
    page = show(name, color_scheme=scheme, viewport={"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    is_dark = page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")
    assert is_dark == (scheme == "dark")


@EVERY_PAGE
def test_in_print_it_is_light_and_nothing_is_cut_off(show, name):
    page = show(name, color_scheme="dark", viewport={"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.evaluate("document.documentElement.scrollWidth") == 700


def test_a_two_hour_meeting_is_a_small_page(show, pages):
    page = show("long")
    assert (len(pages["long"]) < 1e6, page.locator("*").count() < 20_000, page.locator(".timeline").count()) == (
        True,
        True,
        8,
    )
