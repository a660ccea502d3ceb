"""`python -m contracts.generator [--check]`: write the generated files, or fail if they are out of date."""

import sys
from pathlib import Path

from contracts.generator.models import model_files, typed_dict_files
from contracts.generator.pages import page_files
from contracts.generator.schemas import schema_files
from contracts.generator.sources import FOLDER

ROOT = FOLDER.parent
MODELS, PAGES = ROOT / "generated/mtp_models", ROOT / "docs/reference"


def main(*, check: bool) -> int:
    folders = {
        MODELS: model_files(),
        MODELS / "dicts": typed_dict_files(),
        MODELS / "schemas": schema_files(),
        PAGES: page_files(),
    }
    wanted: dict[Path, bytes] = {}
    present: dict[Path, bytes] = {}
    for folder, files in folders.items():
        wanted |= {folder / name: text.encode() for name, text in files}
        present |= {path: path.read_bytes() for path in folder.glob("*") if path.is_file()}
    stale = sorted(path for path in wanted | present if wanted.get(path) != present.get(path))
    if check:
        for path in stale:
            print("out of date:", path.relative_to(ROOT))
        return 1 if stale else 0
    for path in stale:
        print("updating", path.relative_to(ROOT))
        if path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(wanted[path])
        else:
            path.unlink()
    return 0


sys.exit(main(check="--check" in sys.argv[1:]))
