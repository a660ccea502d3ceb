"""Records what the importable mtp writes and what its docs show, in a folder named for its version. At a release:

    python -m tests.released.snapshot /srv/example

The argument is a folder to work in, which must not exist yet. Reports record its path, so choose a neutral one.
The tests beside this script hold every later version to every such folder. Never edit a released version's folder.
"""

import argparse
import json
from pathlib import Path

import mtp_core as mtp
from tests.released import stored
from tests.test_docs import PAGES, examples


def write_table(path, table):
    """One line for each entry, so that the file can be read and searched."""
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def examples_of(pages):
    return {page.name: blocks for page in pages if (blocks := list(examples(page)))}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path)
    scratch = parser.parse_args().scratch
    release = Path(__file__).parent / mtp.__version__
    release.mkdir()
    write_table(release / "examples.json", examples_of(PAGES))
    write_table(release / "runs.json", stored.write_archive(release / "files.tar.xz", scratch))


if __name__ == "__main__":
    main()
