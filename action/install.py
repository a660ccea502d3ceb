"""The Action's first script: install this copy of mtp into an environment of its own."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def main() -> int:
    extras = os.environ["MTP_EXTRAS"].replace(",", " ").split()
    if not all(re.fullmatch(r"[a-z]+", extra) for extra in extras):
        print("::error::`extras` takes names with commas between them, such as `judge,audio`")
        return 2
    folder = Path(os.environ["RUNNER_TEMP"], "mtp-environment")
    if os.name == "nt":
        python = folder / "Scripts/python.exe"
    else:
        python = folder / "bin/python"
    # A job may use the Action several times.
    if not python.exists():
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    package = "."
    if extras:
        package += f"[{','.join(extras)}]"
    command = [str(python), "-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", package]
    if subprocess.run(command, cwd=ROOT).returncode:
        return 2
    with open(os.environ["GITHUB_OUTPUT"], "a", encoding="utf-8") as outputs:
        outputs.write(f"python={python}\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
