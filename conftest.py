import io
import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings

import mtp_core as mtp
from mtp_cli.app import main
from mtp_core.judging import retry_policy
from tests.judging.provider import Provider
from tests.support import real_manifest, save

_UNHURRIED = {"deadline": None, "suppress_health_check": [HealthCheck.too_slow, HealthCheck.data_too_large]}
settings.register_profile("quick", max_examples=45, derandomize=True, database=None, **_UNHURRIED)
settings.register_profile("unshrunk", settings.get_profile("quick"), phases=[Phase.generate])
settings.register_profile("long", max_examples=int(os.environ.get("FUZZ_EXAMPLES", "1000")), **_UNHURRIED)
settings.load_profile("quick")
# With the `semantic` extra, which the tests have, the default checker would download 4 GB.
os.environ["MTP_CHECKER"] = "lexical"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def tmp_path(tmp_path):
    """`mtp` looks for a result's inputs up to two folders above it, and must not meet other tests' files there."""
    folder = tmp_path / "of" / "test"
    folder.mkdir(parents=True)
    return folder


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs `mtp` in this process, from the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        with pytest.raises(SystemExit) as exit_:
            main([str(argument) for argument in arguments])
        return Outcome(exit_.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def bundle(tmp_path):
    """The path of a publishable manifest."""
    return save(tmp_path / "manifest.json", real_manifest(tmp_path))


@pytest.fixture
def provider(monkeypatch, tmp_path):
    """A model provider on loopback, which the environment points both SDKs to."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(retry_policy, "FIRST_WAIT_S", 0.001)
    with Provider() as server:
        for name, url in ("OPENAI", f"{server.url}/v1"), ("ANTHROPIC", server.url):
            monkeypatch.setenv(f"{name}_API_KEY", f"secret-{name}-key")
            monkeypatch.setenv(f"{name}_BASE_URL", url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server


@pytest.fixture(scope="session")
def pristine_example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    mtp.write_report(mtp.init_bundle(folder / "bundle", example=True), folder / "out")
    return folder


@pytest.fixture
def example(pristine_example, tmp_path, monkeypatch):
    """The path of the example's manifest, in a copy of `bundle/` and of its report in `out/`."""
    shutil.copytree(pristine_example, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return Path("bundle/manifest.json")
