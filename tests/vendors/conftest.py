import hashlib
import socket
from pathlib import Path

import numpy as np
import pytest

from mtp_core.audio.files import write_audio
from mtp_core.audio.systems import endpoint
from mtp_core.vendors import VENDORS
from tests.support import save
from tests.vendors.stand_ins import KEY, REFERENCE


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch, tmp_path):
    """No client or SDK can find a vendor's real host."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        assert host in ("127.0.0.1", b"127.0.0.1"), host
        return resolve(host, *arguments, **options)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setattr(endpoint, "FIRST_WAIT_S", 0.001)
    for name in "NO_PROXY", "no_proxy":
        monkeypatch.setenv(name, "*")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("MTP_API_KEY_127_0_0_1", KEY)
    for name, vendor in VENDORS.items():
        monkeypatch.setenv(vendor.account.key_variable, f"secret-of-{name}")


@pytest.fixture
def make_suite():
    def make(samples=None, reference=REFERENCE, names="a", rate=16_000):
        if samples is None:
            samples = np.random.default_rng(0).uniform(-0.1, 0.1, 32_000).astype("f")
        items = []
        for name in names:
            write_audio(audio := Path(f"suite/{name}.wav"), samples, rate)
            item = {"id": name, "source": name, "condition": "clean", "audio": audio.name, "reference": "call.stm"}
            items.append(item | {"sha256": hashlib.sha256(audio.read_bytes()).hexdigest()})
        Path("suite/call.stm").write_text(reference)
        save(Path("suite/suite.json"), {"items": items})
        return "suite"

    return make
