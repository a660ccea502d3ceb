"""The ways to damage a valid document."""

from hypothesis import strategies as st

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)
unknown_members = st.dictionaries(st.text(max_size=5).map("x_{}".format), json_values, max_size=1)


def places(value, pointer=""):
    """The pointer and value of everything inside a document, except for its unknown members."""
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, item in items:
        if not str(step).startswith("x_"):
            yield f"{pointer}/{step}", item
            yield from places(item, f"{pointer}/{step}")


def of_another_type(value):
    kind = (int, float) if type(value) in (int, float) else (type(value),)
    return st.sampled_from([other for other in (None, True, 3, "x", [], {}) if type(other) not in kind])


@st.composite
def damaged(draw, data):
    """The bytes with a few stretches cut out or overwritten."""
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(data)))
        patch = draw(
            st.binary(max_size=4) | st.sampled_from([b"NaN", b"1e999", rb"\ud800", b"\n", b"\n\n", b"-", b'"'])
        )
        data = data[:start] + patch + data[start + draw(st.sampled_from([0, 1, 2, 9, 10**6])) :]
    return data
