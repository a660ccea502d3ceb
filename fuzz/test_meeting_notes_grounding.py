"""A quoted claim is supported, a changed one is not, and order never matters."""

from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp

_CHOICES = {
    "name": ["Mina", "Omar", "Zoë", "Ольга"],
    "negation": ["will", "will not"],
    "number": ["3", "seven", "40", "-5", "2.5", "twelve"],
    "date": ["Monday", "Friday", "June 9", "tomorrow"],
}
_TOPICS = ["order {} chairs", "test {} servers", "paint {} walls", "hire {} drivers"]
_PARTS = st.fixed_dictionaries({part: st.sampled_from(values) for part, values in _CHOICES.items()})

meetings = st.lists(_PARTS, min_size=1, max_size=len(_TOPICS))


def sentence(index, parts):
    return f"{parts['name']} {parts['negation']} {_TOPICS[index].format(parts['number'])} by {parts['date']}."


def transcript(meeting):
    return [{"id": f"s{index}", "text": sentence(index, parts)} for index, parts in enumerate(meeting)]


def verdicts(claims, spans):
    return [item["verdict"] for item in mtp.score_notes({"summary_claims": claims}, spans)["items"]]


@given(meetings, st.booleans())
def test_a_quote_is_supported(meeting, cites):
    spans = transcript(meeting)
    claims = [{"text": span["text"], "source_span_ids": [span["id"]] * cites} for span in spans]
    assert verdicts(claims, spans) == ["supported"] * len(spans)


@given(st.text(min_size=1).map(lambda text: " ".join(text.split())).filter(str.strip))
def test_any_text_gets_a_verdict(text):
    assert len(verdicts([text], [{"id": "s", "text": text}])) == 1


@given(meetings, st.sampled_from(list(_CHOICES)), st.booleans(), st.data())
def test_one_change_makes_it_unsupported(meeting, part, cites, data):
    index = data.draw(st.integers(0, len(meeting) - 1))
    other = data.draw(st.sampled_from([value for value in _CHOICES[part] if value != meeting[index][part]]))
    claim = {"text": sentence(index, meeting[index] | {part: other}), "source_span_ids": [f"s{index}"] * cites}
    assert verdicts([claim], transcript(meeting)) == ["unsupported"]


@given(meetings, meetings, st.data())
def test_the_order_of_rows_never_matters(meeting, written, data):
    def scores(generated, reference):
        result = mtp.score_notes(
            {"action_items": generated}, transcript(meeting), reference={"action_items": reference}
        )
        return result["meetings"], sorted(map(str, result["items"]))

    def tasks(rows):
        return [
            {"text": _TOPICS[n % 2].format(own["number"]), "owner": own["name"], "due": own["date"]}
            for n, own in enumerate(rows)
        ]

    sides = tasks(written), tasks(meeting)
    assert scores(*(data.draw(st.permutations(side)) for side in sides)) == scores(*sides)
