"""Any notes are read or refused, and in time. Long repetitions are what makes a pattern backtrack."""

import signal
from contextlib import contextmanager, suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.notes.planted_calibration import calibrate_planted
from mtp_core.notes.reading import read_notes
from tests.notes.test_product_styles import STYLES
from tests.notes.test_word import bullet, document, heading, paragraph, table

pytestmark = pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="this system has no CPU timer")

# CPU time, so that a busy machine fails nothing. It is many times what the slowest input needs.
_LIMIT_S = 20
_PIECES = [
    *"[]()*_`#|>-–:;,.!?@\\<{}\"' \t\n•☐1aA",
    *["**", "```", "\n\n", "\n- ", "\n  - ", "\n# ", "---\n", " - ", "[s1]", "a1", "a1-", "0:03", "](", "<!--", "<br>"],
    *[
        "Mina",
        "Mina: ",
        " to ",
        " by ",
        "Monday",
        "owner: ",
        "due: ",
        "Tasks",
        "Transcript",
        "https://a",
        "two ",
        "é中",
    ],
]
_OPENINGS = ["", "- ", "# ", "# Tasks\n- ", "# Tasks\nTask | Who\n-|-\n", "---\n", "Attendees\n", "```json\n"]

pieces = st.lists(st.sampled_from(_PIECES), max_size=4).map("".join)
repetitions = st.builds(
    lambda opening, start, unit, count, end: opening + start + unit * count + end,
    st.sampled_from(_OPENINGS),
    pieces,
    pieces,
    st.sampled_from([1, 40, 300, 3_000]),
    pieces,
)


@st.composite
def damaged_notes(draw):
    text = draw(st.sampled_from(list(STYLES.values())))
    for _ in range(draw(st.integers(1, 5))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(pieces) + text[at + draw(st.integers(0, 9)) :]
    return text


_texts = pieces.map(escape)
_blocks = st.recursive(
    st.one_of(_texts.map(paragraph), _texts.map(heading), st.builds(bullet, _texts, st.integers(-1, 2))),
    lambda inner: st.lists(st.lists(inner, max_size=3), max_size=3).map(lambda rows: table(*rows)),
    max_leaves=12,
)


@contextmanager
def time_limit():
    def expire(*_):
        pytest.fail(f"this took more than {_LIMIT_S} s")

    before = signal.signal(signal.SIGVTALRM, expire)
    signal.setitimer(signal.ITIMER_VIRTUAL, _LIMIT_S)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def check_reading(content):
    with time_limit():
        try:
            rows = read_notes(content).rows
        except mtp.InvalidInput as refusal:
            findings = refusal.findings
            assert all(finding.path and finding.message for finding in findings)
        else:
            assert all(row.text.strip() and "\0" not in row.text for row in rows)


@given(repetitions | damaged_notes())
@example("- Ship it [" + "a1b2c3d4-e5f6-4a7b-8c9d-0e1f2a3b4c5d, " * 5 + "and more]")
@example("# Tasks\n- [" + "a1" * 3_000)
@example("# Tasks\n- due:" + " " * 30_000 + "(")
@example("# a" + " #" * 30_000 + "b")
def test_text(text):
    check_reading(text.encode())


@given(st.lists(_blocks, max_size=5))
def test_word(blocks):
    check_reading(document(*blocks))


@given(st.integers(0, 1_000), st.binary(min_size=1, max_size=3))
def test_a_damaged_archive(at, damage):
    whole = document(heading("Tasks"), bullet("Mina: book a room"))
    check_reading(whole[:at] + damage + whole[at + len(damage) :])


@given(damaged_notes())
def test_errors_can_be_planted_in_any_notes(text):
    said = b"Odile Marchetti: The kiln needs a new door.\nBram Visser: I will order the hinges.\n"
    with time_limit(), suppress(mtp.InvalidInput):
        result = calibrate_planted(text.encode(), said, per_kind=1)
        assert mtp.validate(result).findings == []
