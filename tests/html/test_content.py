import re
import shutil
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.views.html.charts import Line, line_chart
from mtp_core.views.wording import number
from mtp_fixtures import FOLDER
from tests.html.pages import long_meeting
from tests.judging.provider import verdict
from tests.support import REPORT_NAME


def text_of(page):
    return " ".join(re.sub(r"<[^>]+>", " ", page.partition("<body>")[2]).split())


@pytest.fixture
def meeting(run):
    shutil.copytree(FOLDER / "meeting", ".", dirs_exist_ok=True)


def test_the_proof_page_has_the_verdict_first_and_says_that_it_is_an_example(example):
    page = Path("out", REPORT_NAME).with_suffix(".html").read_text()
    headings = ["This is an example", "Verified", "Not publishable", "What blocks it", "Transcript quality"]
    headings += ["Declared against recomputed", "Scenarios and", "Parity of", "The previous release"]
    places = [text_of(page).index(heading) for heading in headings]
    assert (places, page.count('class="agrees"')) == (sorted(places), 30)
    assert mtp.render_html("out").replace(" ", "") == page.replace(" ", "")


def test_declared_numbers_never_look_recomputed(bundle):
    page = mtp.render_html(mtp.build_report(bundle))
    assert ("Not verified" in page, 'class="agrees"' in page, 'badge good">Recomputed' in page) == (True, False, False)


def test_the_diff_has_exactly_the_errors_that_were_counted(tmp_path):
    scores = mtp.score(*long_meeting(tmp_path), metrics=["wer", "der"], normalize="basic")
    diff = mtp.render_html(mtp.compare(scores)).partition('class="diff"')[2]
    struck, added = (
        len(" ".join(re.findall(f"<{tag} title.*?>(.*?)</{tag}>", diff)).split()) for tag in ("del", "ins")
    )
    parts = scores["wer"].parts
    assert (struck, added) == (
        parts["substitutions"] + parts["deletions"],
        parts["substitutions"] + parts["insertions"],
    )


def test_the_timeline_marks_each_kind_of_error_where_it_is(run):
    Path("r.stm").write_text("m 1 A 0 4 a\nm 1 B 4 8 b\n")
    Path("h.stm").write_text("m 1 x 1 5 a\nm 1 y 5 10 b\n")
    page = mtp.render_html(mtp.compare(mtp.score("r.stm", "h.stm")))
    marks = re.findall(r'<svg class="(miss|false_alarm|confusion)".*?d="M(\d+)\.0 0h(\d+)\.0v', page)
    assert marks == [("miss", "0", "100"), ("false_alarm", "800", "200"), ("confusion", "400", "100")]


def test_a_changed_transcript_is_not_drawn_under_the_old_scores(meeting, run):
    run("score", "ref.stm", "zoom.vtt", "-o", "s.json")
    Path("zoom.vtt").write_text(Path("zoom.vtt").read_text().replace("lunch", "launch"))
    assert run("html", "s.json").out == "s.html\n"
    page = Path("s.html").read_text()
    assert ("<code>zoom.vtt</code> has changed" in page, 'class="diff"' in page) == (True, False)


def test_a_flagged_sentence_stands_beside_its_evidence(meeting):
    text = text_of(mtp.render_html(mtp.score_notes("notes.md", "ref.stm")))
    assert re.search("The venue costs 5,000 euros.{0,80}The venue costs four thousand euros. Lena at 0:12", text)


def test_one_table_joins_systems_and_marks_what_cannot_be_compared(meeting, provider):
    provider.play = lambda _: verdict(70)
    judged = mtp.Judge(engine="openai", model="m").run("notes.md", transcript="ref.stm", output="out")
    results = [mtp.compare(mtp.score("ref.stm", "zoom.vtt")), mtp.score_notes("notes.md", "ref.stm"), judged]
    table = text_of(mtp.render_html(*results, rename={"notes": "zoom"}).partition("<article>")[0])
    assert (table.count("zoom"), "70.0" in table, "†" in table) == (1, True, False)
    results.append(mtp.compare(mtp.score("ref.stm", "otter.txt", normalize="none")))
    assert "WER †" in mtp.render_html(*results)


def test_a_test_set_shows_each_case_from_its_folder(meeting, provider):
    for name in "monday", "friday":
        Path("set", name).mkdir(parents=True)
        shutil.copy("ref.stm", f"set/{name}/transcript.stm")
        shutil.copy("notes.md", f"set/{name}/acme.md")
    provider.play = lambda _: verdict(70, "The venue costs 5,000 euros.")
    result = mtp.Judge(engine="openai", model="m").run("set", output="out")
    assert "acme in monday" in text_of(mtp.render_html("out"))
    assert "The results of 2 cases are not in their folders" in text_of(mtp.render_html(result))


def test_a_call_has_its_quality_over_time():
    result = mtp.measure_qoe(FOLDER / "measure")
    quality = result["runs"][0]["quality"]
    assert (quality["at"], quality["scores"]["psnr_db"]) == ([0, 0.1, 0.2, 0.7, 0.8], [30, 30, None, 36, 32])
    charts = re.findall(r'role="img" aria-label="(.*?)"', mtp.render_html(result))
    assert charts == [
        "Throughput (kbit/s)",
        "Packet loss rate",
        "Queue delay (ms)",
        "One-way latency (ms)",
        "SSIM",
        "PSNR (dB)",
        "VIF",
    ]


def test_a_long_line_keeps_its_outage_and_a_gap_is_no_zero():
    ((_, _, path),) = line_chart("", [Line("", "", [(x, 0 if x == 5_001 else 10) for x in range(10_000)])]).lines
    assert (path.count(" 100.0"), path.count("L") < 700) == (1, True)
    assert line_chart("", [Line("", "", [(0, 1), (1, None), (2, 1)])]).lines[0][2] == "M0.0 0.0h0M1000.0 0.0h0"


def test_a_small_number_is_not_shown_as_zero():
    assert [number(own) for own in (0, 0.0002, None, 1234.5)] == ["0.000", "0.00020", "–", "1,234"]


def test_what_has_no_page_is_refused_and_no_input_is_overwritten(meeting, run, bundle):
    run("score", "ref.stm", "zoom.vtt", "-o", "s.json")
    attempts = (
        [bundle],
        ["s.json", "-o", "s.json"],
        ["s.json", "--rename", "nobody=x"],
        ["ref.stm"],
        ["s.json", "-o", "zoom.vtt"],
    )
    assert [run("html", *own).code for own in attempts] == [2, 2, 2, 1, 2]


def test_time_outside_the_uem_is_marked_and_no_folder_is_named(meeting, tmp_path):
    Path("part.uem").write_text("launch 1 0 10\n")
    systems = [mtp.score(tmp_path / "ref.stm", tmp_path / own, uem="part.uem") for own in ("otter.txt", "zoom.vtt")]
    page = mtp.render_html(mtp.compare(systems), rename={"otter": "First"})
    assert ('<svg class="unscored"' in page, str(tmp_path) in page, "<bdi>otter" in page) == (True, False, False)
    assert re.search(r"~−[\d.]+ points against <bdi>First", page)


def test_a_system_with_notes_missing_wins_no_column(meeting):
    for folder, names in ("said", "ab"), ("whole", "ab"), ("part", "a"):
        Path(folder).mkdir()
        for name in names:
            Path(folder, f"{name}.txt").write_text(
                "Ann: We pay four euros." if name == "a" or folder == "said" else "No."
            )
    results = [mtp.score_notes(folder, "said", reference="whole") for folder in ("whole", "part")]
    page = mtp.render_html(*results)
    assert ("†" in page, 'class="n best"' in page) == (True, False)
