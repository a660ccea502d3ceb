"""Any input, damaged at random. There is no right answer, except that a reader must not crash."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

from hypothesis import strategies as st

_SPLINTERS = (
    *(b"NaN", b"1e999", rb"\ud800", b"\n", b"\n\n", b" ", b"-", b'"', b",", b";;", b"&amp;", b"<v A>", b"</v>"),
    *(b"-->", b"00:00:01.000", b"00:00:01,000 --> 00:00:02,000", b"WEBVTT", b"NOTE", b"Ann:", b"SPEAKER", b"<NA>"),
)
_ODD_VALUES: list[Any] = [None, True, 0, -1, 0.5, 2.0, 1e300, 10**30, "", " ", ".", "1", "a\0", [], [None], [{}], {}]

json_values: st.SearchStrategy[Any] = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


@st.composite
def mangled_bytes(draw: st.DrawFn, data: bytes) -> bytes:
    """The bytes with up to three stretches cut out, replaced or added."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(st.binary(max_size=4) | st.sampled_from(_SPLINTERS))
        data = data[:start] + patch + data[start + draw(st.sampled_from([0, 1, 2, 9, len(data)])) :]
    return data


@st.composite
def mangled_json(draw: st.DrawFn, document: Any, *, also: Sequence[Any] = (), most: int = 3) -> Any:
    """A copy of the parsed JSON with up to `most` values removed, or replaced by odd ones or by those in `also`."""
    document = deepcopy(document)
    for _ in range(draw(st.integers(1, most))):
        if not (slots := list(_slots(document))):
            break
        container, key = slots[draw(st.integers(0, len(slots) - 1))]
        way = draw(st.integers(0, 7))
        if way == 0:
            del container[key]
        else:
            container[key] = deepcopy(draw(json_values if way == 1 else st.sampled_from([*_ODD_VALUES, *also])))
    return document


def _slots(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each container, with each of its keys."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])
