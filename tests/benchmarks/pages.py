import shutil
import sys

from tests.benchmarks.harness import Row, best_times
from tests.html.pages import long_meeting


def rows(scratch):
    from playwright.sync_api import sync_playwright

    import mtp_core as mtp

    if not (chromium := shutil.which("chromium")):
        print("skipped: chromium is not on PATH", file=sys.stderr)
        return
    reference, hypothesis = long_meeting(scratch)
    (page := scratch / "page.html").write_text(mtp.render_html(mtp.compare(mtp.score(reference, hypothesis))))
    plain = shutil.copy(reference, scratch / "plain.txt")
    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=chromium).new_page(offline=True)

        def opening(file):
            unfold = "document.querySelectorAll('details').forEach(own => own.open = true)"
            return lambda: (tab.goto(file.as_uri()), tab.evaluate(unfold), tab.screenshot())

        ours, theirs = best_times(opening(page), opening(plain))
    name = "Opening and unfolding the page of a two-hour meeting in Chromium, against its transcript as plain text"
    yield Row(name, f"{ours:.3f} s", f"{theirs:.3f} s", f"{ours / theirs:.1f}×", "≤ 5×", ours <= 5 * theirs)
