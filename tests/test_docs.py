"""Every example in the docs runs, and every link leads somewhere."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.judging.engine_table import ENGINES
from mtp_core.vendors import VENDORS
from mtp_fixtures import FOLDER
from tests.audio.sounds import write_voice
from tests.datasets.test_datasets import IDS, QMSUM
from tests.support import ROOT, save
from tests.transcripts.samples import VENDOR_JSON

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(sh|python|yaml)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def examples(page):
    """The blocks with `make` are what runs these tests. Of a workflow, the steps that call mtp are run."""
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "yaml":
            code = "\n".join(re.findall(r"run: (mtp .*)", code))
        if code and not code.startswith("make "):
            yield language, code


def anchor_of(heading):
    return re.sub(r"\(\S*\.md\)|[^\w -]", "", heading.lower()).replace(" ", "-")


@pytest.fixture
def users_files(example):
    """A file for each name that the examples take for granted."""
    for samples in "meeting", "measure", "calls", "logs":
        shutil.copytree(FOLDER / samples, ".", dirs_exist_ok=True)
    shutil.copytree("bundle", "proof")
    shutil.copytree("bundle", ".", dirs_exist_ok=True)
    shutil.rmtree("out")
    for folder in "ours", "vcapurdue":
        shutil.copytree("acmeConstantBandwidth_1_16_1", f"{folder}/acmeConstantBandwidth_1_16_1")
    transcript = mtp.read_transcript("ref.stm")
    for name in "meeting.json", "corpus.rttm", "refs/launch.stm", "output/launch.vtt":
        mtp.write_transcript(transcript, name)
    save(Path("result.json"), mtp.compare(mtp.score("refs", "output")))
    write_voice("launch.wav", seconds=22)
    shutil.copytree(FOLDER / "meeting", "monday")
    for name in "whisperx", "deepgram":
        save(Path(f"monday/{name}.json"), VENDOR_JSON[name][1])
    Path("pairs.csv").write_text(re.search(r"```csv\n(.*?)```", (ROOT / "docs/score.md").read_text(), re.DOTALL)[1])
    Path("copy/data/ALL/test").mkdir(parents=True)
    save(Path("copy/data/ALL/test/ES1.json"), QMSUM)
    Path("outputs.jsonl").write_text("\n".join(json.dumps({"id": id_, "summary": "The battery."}) for id_ in IDS))


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_the_examples_run(page, users_files, provider):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code in examples(page):
        # Only the two ways out of this machine are redirected.
        code = code.replace("--engine local", f"--engine local --base-url {provider.url}/v1")
        code = code.replace("dataset prepare qmsum", "dataset prepare qmsum --source copy")
        command = ["bash", "-ec", code]
        if language == "python":
            command = [sys.executable, "-c", f"import mtp_core as mtp\n{code}"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, f"{code}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        file = page.parent / target if target else page
        assert file.is_file(), target
        headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in map(anchor_of, headings), f"{target}#{anchor}"


def test_the_manual_lists_the_hosts_of_each_key():
    vendors = [engine.vendor for engine in ENGINES.values()] + [vendor.account for vendor in VENDORS.values()]
    rows = re.findall(r"^\| `(\w+_API_KEY)` \| `(.*)` \|$", (ROOT / "docs/judge.md").read_text(), re.MULTILINE)
    assert dict(rows) == {vendor.key_variable: "`, `".join(vendor.domains) for vendor in vendors if vendor}


def test_the_readme_names_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []
