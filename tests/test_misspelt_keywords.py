import pytest

import mtp_core as mtp
from mtp_core.base.errors import UsageError


def test_a_misspelt_keyword_of_run_is_named(tmp_path):
    pytest.importorskip("psutil")
    with pytest.raises(UsageError, match="did you mean `timeout_s`"):
        mtp.run(tmp_path, {"mine": str}, output=tmp_path / "run", timeout=10)


def test_a_misspelt_keyword_of_score_is_named():
    with pytest.raises(UsageError, match="did you mean `encoding`"):
        mtp.score(b"good morning", b"good morning", encodings="cp1251")
