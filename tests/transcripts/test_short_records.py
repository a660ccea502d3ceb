"""A record that was cut to four fields has the columns of a UEM."""

import pytest

import mtp_core as mtp
from tests.transcripts.samples import read


@pytest.mark.parametrize("name", ["m.stm", "m.ctm", "m.rttm"])
@pytest.mark.parametrize("text", ["m 1 0 2.50\n", ";; cut\nm 1 0.00 2.50\nm 1 3.00 4.50\n"])
def test_it_is_damage_in_a_file_of_speech(name, text):
    with pytest.raises(mtp.InvalidTranscript) as refusal:
        read(text, name)
    assert (refusal.value.findings[0].rule, refusal.value.findings[0].line) == ("damaged", 1 + text.startswith(";;"))
    assert read(text, "m.uem").format == "uem"


def test_the_name_settles_a_damaged_file_that_fits_both_stm_and_ctm():
    with pytest.raises(mtp.InvalidTranscript) as refusal:
        read("m 1 7 0 2 5\nm 1 8 2 4 6\nm 1 7 4 oops\n", "m.stm")
    assert refusal.value.findings[0].line == 3
