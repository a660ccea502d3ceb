import gc

import mtp_core as mtp
from mtp_core.proof.recompute.rule import Recomputation
from mtp_core.validation import documents
from mtp_fixtures import MOCK_MANIFEST


def test_the_garbage_collector_stays_on_while_parsing_and_recomputing(monkeypatch):
    was_enabled = {}

    def watch(owner, name):
        original = getattr(owner, name)

        def watched(*arguments):
            was_enabled[name] = gc.isenabled()
            return original(*arguments)

        monkeypatch.setattr(owner, name, watched)

    watch(documents, "parse_bytes")
    watch(Recomputation, "__call__")
    assert mtp.validate(MOCK_MANIFEST).valid
    assert was_enabled == {"parse_bytes": True, "__call__": True}
