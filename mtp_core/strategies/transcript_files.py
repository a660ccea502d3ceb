from hypothesis import strategies as st

_LABELS = st.text(st.characters(categories=["L", "Nd"], include_characters="_-"), min_size=1, max_size=8)


@st.composite
def rttm(draw: st.DrawFn) -> str:
    """The text of a valid RTTM file: up to 3 recordings and 4 speakers, with turns unsorted and overlapping."""
    recordings = st.sampled_from(draw(st.lists(_LABELS, min_size=1, max_size=3)))
    speakers = st.sampled_from(draw(st.lists(_LABELS, min_size=1, max_size=4)))
    turns = st.tuples(recordings, st.integers(0, 60_000) | st.integers(0, 10**7), st.integers(1, 30_000), speakers)
    return "".join(
        f"SPEAKER {recording} 1 {start / 1000:.3f} {length / 1000:.3f} <NA> <NA> {speaker} <NA> <NA>\n"
        for recording, start, length, speaker in draw(st.lists(turns, min_size=1, max_size=12))
    )
