"""A damaged file of WebRTC statistics gives a valid result or a clear error."""

import json
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.base.files import json_text
from mtp_core.strategies import mangled_json
from mtp_fixtures import FOLDER

LOG = "[" + ",".join((FOLDER / "calls/getstats.jsonl").read_text().splitlines()) + "]"
DUMP = (FOLDER / "calls/webrtc_internals_dump.txt").read_text()
ODD_VALUES = [1e18, 10**400, float("inf"), "\ud800", "0001-01-01", [[]]]
ODD_SERIES = ["[]", "[0]", "[null,null,null,null,null]", "[5,4,3,2,1]", "[0,0,0,0,0]", "[1,[],2]", "[0,1e18,1,1,1]"]


@given(st.sampled_from([LOG, DUMP]), st.data())
def test_odd_values(text, data):
    document = data.draw(mangled_json(json.loads(text), also=ODD_VALUES + ODD_SERIES, most=4))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "call.json")
        file.write_text(json.dumps(document))
        try:
            result = mtp.measure_qoe(file)
        except (mtp.InvalidInput, mtp.UsageError):
            return
    assert mtp.validate(json.loads(json_text(result))).errors == []
    for name, value in result["runs"][0]["metrics"].items():
        assert value is None or value >= 0, name
    assert 0 <= (result["runs"][0]["metrics"]["packet_loss_rate"] or 0) <= 1
