"""A vendor's JSON with any part removed or replaced gives a valid artifact or a located error."""

import copy
import itertools
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.transcripts import artifacts_or_located_error, spliced
from tests.support import DELETE, edited
from tests.transcripts.more_samples import MORE_JSON, UTTERANCE_LISTS
from tests.transcripts.samples import VENDOR_JSON, read

RESPONSES = [content for _, content, _ in (VENDOR_JSON | MORE_JSON).values()]
RESPONSES.append(read(VENDOR_JSON["amazon"][1]).to_artifact())
ODD_VALUES = [
    DELETE,
    None,
    True,
    0,
    -1,
    1e308,
    10**30,
    float("nan"),
    "",
    " ",
    "x",
    "1",
    "\ud83d",
    "\0",
    [],
    [None],
    [{}],
    {},
]


def pointers(value, pointer=""):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, item in items:
        if "/" in str(step):
            continue  # `edited` cannot name such a key.
        yield f"{pointer}/{step}"
        yield from pointers(item, f"{pointer}/{step}")


@st.composite
def mangled_responses(draw):
    response = draw(st.sampled_from(RESPONSES))
    for _ in range(draw(st.integers(1, 3))):
        if places := list(pointers(response)):
            value = draw(st.sampled_from(ODD_VALUES))
            response = edited(response, {draw(st.sampled_from(places)): value if value is DELETE else copy.copy(value)})
    return response


@settings(max_examples=settings().max_examples * 8)
@given(mangled_responses(), st.booleans())
def test_a_mangled_response(response, lenient):
    artifacts_or_located_error(response, name="call.json", lenient=lenient)


@given(st.sampled_from(RESPONSES), st.lists(st.sampled_from([0, 0.0004, 1, 2]), min_size=1, max_size=3), st.booleans())
def test_a_response_whose_times_coincide(response, numbers, lenient):
    """One odd value seldom makes two times equal, so here every number is one of a few."""
    replacements = itertools.cycle(numbers)

    def replaced(_):
        return next(replacements)

    response = json.loads(json.dumps(response), parse_int=replaced, parse_float=replaced)
    artifacts_or_located_error(response, name="call.json", lenient=lenient)


@given(st.data(), st.sampled_from(RESPONSES))
def test_a_response_with_broken_bytes(data, response):
    artifacts_or_located_error(data.draw(spliced(json.dumps(response).encode())), name="call.json")


@given(st.data(), st.sampled_from([content for _, content in UTTERANCE_LISTS.values()]), st.booleans())
def test_a_list_of_utterances_with_broken_bytes(data, content, lenient):
    artifacts_or_located_error(data.draw(spliced(content.encode())), name="text", lenient=lenient)
