"""`init_bundle`."""

import os
from pathlib import Path

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, json_text, write_atomically
from mtp_core.base.wording import printable
from mtp_core.proof.authoring.scaffold import SCHEMA_NAME, scaffold
from mtp_core.validation.contracts import MANIFEST, load_schema

MANIFEST_NAME = "manifest.json"


def init_bundle(folder: PathLike, *, example: bool = False) -> Path:
    """Start a bundle, and return the path of its manifest. No file is overwritten.

    Args:
        folder: Where the bundle goes. It is made if it is missing.
        example: Write a whole bundle with invented evidence, in place of a manifest with null for all that its author
            must fill in.
    """
    files = {SCHEMA_NAME: json_text(load_schema(MANIFEST)).encode()}
    if example:
        from mtp_core.proof.authoring.example import example_files

        files = example_files(files)
    else:
        files[MANIFEST_NAME] = json_text(scaffold()).encode()
    for name, content in files.items():
        file = Path(folder, name)
        # A file with these very bytes may be left by a run that was killed.
        if os.path.lexists(file) and not (file.is_file() and file.read_bytes() == content):
            raise UsageError(f"{printable(str(file))} already exists; give a new folder")
    # The manifest comes last, so that a bundle that has one is whole.
    for name in sorted(files, key=lambda name: name == MANIFEST_NAME):
        write_atomically(Path(folder, name), files[name])
    return Path(folder, MANIFEST_NAME)
