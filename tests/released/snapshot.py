"""Records what the importable mtp offers and writes, in a folder named for its version. Run it once, at a release:

    python -m tests.released.snapshot /srv/example

The argument is a folder to work in, which must not exist yet. Reports record its path, so choose a neutral one.
The tests beside this script hold every later version to every such folder. Never edit a released version's folder.
"""

import argparse
import json
from pathlib import Path

import mtp_core as mtp
from tests.released import stored, surface


def write_table(path, table):
    """One line for each entry, so that the file can be read and searched."""
    lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in table.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def without_empty_lists(facts):
    return {name: listed for name, listed in facts.items() if listed}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scratch", type=Path)
    scratch = parser.parse_args().scratch
    release = Path(__file__).parent / mtp.__version__
    release.mkdir()
    for part in (surface.library, surface.models, surface.commands, surface.rules, surface.notices, surface.contracts):
        table = {subject: without_empty_lists(facts) for subject, facts in part().items()}
        write_table(release / f"{part.__name__}.json", table)
    write_table(release / "runs.json", stored.write_archive(release / "files.tar.xz", scratch))


if __name__ == "__main__":
    main()
