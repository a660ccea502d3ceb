import re
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.views.html.markup import markdown
from mtp_core.views.winners import duels
from mtp_core.views.wording import percent, quantity, signed
from tests.html.pages import long_meeting


def page_of(said, heard, **options):
    Path("r.stm").write_text(said, encoding="utf-8")
    Path("h.stm").write_text(heard, encoding="utf-8")
    return mtp.render_html(mtp.compare(mtp.score("r.stm", "h.stm", **options)))


def errors_of(page):
    return [line.split("\t") for text in re.findall("<pre.*?>(.*?)</pre>", page, re.S) for line in text.splitlines()]


def confusions_of(page):
    table = page.partition("confusions")[2].partition("<tbody>")[2].partition("</tbody>")[0]
    return [" ".join(re.sub("<[^>]+>", " ", row).split()) for row in table.split("</tr>")[:-1]]


@pytest.mark.parametrize(
    ("metric", "difference", "p_value", "is_estimate", "expected"),
    [
        ("wer", -0.1, 0.011, False, ("second", "significant")),
        ("wer", 0.1, 0.011, False, ("first", "significant")),
        ("speaker_attribution_accuracy", 0.1, 0.011, False, ("second", "significant")),
        ("wer", -0.1, 0.05, False, ("second", "not significant")),
        ("wer", -0.1, None, False, ("second", "untested")),
        ("wer", 0, 1, False, ("first", "equal")),
        ("der", -0.1, 0.001, True, ("second", "rough")),
    ],
)
def test_who_is_better(metric, difference, p_value, is_estimate, expected):
    score = {"is_estimate": is_estimate, "is_upper_bound": False}
    versus = {"against_first": {"difference": difference, "p_value": p_value}}
    (verdict,) = duels(
        [{"name": "first", "metrics": {metric: score}}, {"name": "second", "metrics": {metric: score | versus}}]
    )
    assert (verdict.better["name"], verdict.outcome) == expected


def test_the_list_has_every_error_that_was_counted(tmp_path):
    scores = mtp.score(*long_meeting(tmp_path, 1), metrics=["wer"], normalize="basic")
    assert len(errors_of(mtp.render_html(mtp.compare(scores)))) == scores["wer"].errors


def test_an_error_is_listed_once_as_it_was_written(run):
    page = page_of("m 1 A 0 1 Oh\nm 1 A 70 71 we\nm 1 A 72 73 don't\n", "m 1 x 70 73 we did\n", normalize="english")
    assert errors_of(page) == [["0:00", "A", "Oh", "–"], ["1:12", "A", "don&#39;t", "did"]]


def test_characters_are_listed_one_by_one(run):
    page = page_of("m 1 A 0 4 我们开会\n", "m 1 x 0 4 我门开会\n", unit="char")
    assert errors_of(page) == [["~0:01", "A", "们", "门"]]


def test_a_page_says_when_it_lists_no_more(run, monkeypatch):
    monkeypatch.setattr("mtp_core.views.html.recordings._MOST_LISTED_ERRORS", 1)
    page = page_of(*("".join(f"m{number} 1 A 0 1 {word}\n" for number in range(6)) for word in ("yes", "no")))
    assert (len(errors_of(page)), "in its 1 best recording." in page) == (5, True)


def test_with_no_recordings_the_page_has_none_of_their_words(run):
    page_of("m 1 A 0 1 secret\n", "m 1 x 0 1 hidden\n")
    assert "secret" not in mtp.render_html(mtp.compare(mtp.score("r.stm", "h.stm")), recordings=0)


def test_confusions_join_across_a_pause_and_name_everyone_in_overlap(run):
    said = "m 1 A 0 30 a\nm 1 B 30 60 b\nm 1 A 60 64 a\nm 1 A 65 68 a\nm 1 A 80 82 a\nm 1 B 80 82 b\n"
    page = page_of(said, "m 1 x 0 30 a\nm 1 y 30 68 b\nm 1 z 80 82 c\n")
    assert confusions_of(page) == ["A B labelled y 1:00 1:08 7.0", "A or B an extra speaker labelled z 1:20 1:22 2.0"]
    assert re.findall(r"(Missed|False alarm|Confused) <b>.*?</b> \((.*?) s", page)[:3] == [
        ("Missed", "2.0"),
        ("False alarm", "1.0"),
        ("Confused", "9.0"),
    ]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("**Wrong** `sum`", "<p><strong>Wrong</strong> <code>sum</code></p>"),
        ("# Faults\n3. *one*", '<h4>Faults</h4><ol start="3"><li><em>one</em></li></ol>'),
        ("2*3*4 in a_b_c", "<p>2*3*4 in a_b_c</p>"),
        ("![a](b) <b>&#x202e;\u202e", "<p>![a](b) &lt;b&gt;&amp;#x202e;\\u202e</p>"),
    ],
)
def test_a_models_markdown_is_formatted_and_brings_nothing_in(written, shown):
    assert str(markdown(written)).replace("\n", "") == shown


def test_a_whole_count_has_no_decimals():
    assert [quantity(value, "retry_count") for value in (0, 2.0, 0.5)] == ["0", "2", "0.500"]


def test_a_few_milliseconds_keep_their_decimals():
    assert [quantity(value, "jitter_ms").split()[0] for value in (0.4, 2.46, 8.0, 31.4)] == ["0.400", "2.5", "8", "31"]


def test_a_small_rate_has_enough_digits():
    shown = [percent(rate).removesuffix("\u00a0%") for rate in (0, 0.0002, 0.0000123, 0.0014, 0.005, 0.00999, 0.1234)]
    assert shown == ["0.0", "0.02", "0.0012", "0.14", "0.5", "1.0", "12.3"]
    assert [signed(points) for points in (-0.02, 1e-14, 2.54)] == ["−0.02", "+0.0", "+2.5"]


def test_missed_keywords_come_before_the_lesser_cards_and_no_card_is_empty(run):
    page = page_of("m 1 Ann 0 4 ask Monro\n", "m 1 x 0 4 ask Monroe\n", keywords=["Monro"], explain=True)
    places = [page.index(text) for text in ("<h3>WER <", "1 missed, of 1 said", "<h3>Keyword recall <")]
    assert places == sorted(places)
    assert "<h3>Name error rate" not in page
    assert "name is spoken in the reference" in page.partition("what was not computed")[2]
    assert "a full bar is 100\u00a0%" in page
