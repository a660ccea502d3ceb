"""`init_bundle`."""

import filecmp
import os
import re
import stat
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from mtp_core.base.errors import UsageError
from mtp_core.base.files import PathLike, clear_stale_scratch, json_text, real_path, write_atomically
from mtp_core.base.options import for_caller, option
from mtp_core.base.wording import check_choice, printable
from mtp_core.proof.authoring.scaffold import MANIFEST_NAME, SCHEMA_NAME, SCOPED_SCHEMA_NAME, scaffold, scoped_scaffold
from mtp_core.results.claims import CLAIMS
from mtp_core.validation.contracts import MANIFEST, load_schema
from mtp_core.validation.lanes import SCOPED_LANE
from mtp_models.dicts.proof_manifest import Claim


def init_bundle(
    folder: PathLike,
    *,
    example: bool = False,
    results: Sequence[PathLike] | PathLike = (),
    system: str | None = None,
    claims: Sequence[str] | str = (),
) -> Path:
    """Start a bundle, and return the path of its manifest. No file is overwritten.

    With no option, the manifest is of the real lane, and has null for all that its author must fill in.

    Args:
        folder: Where the bundle goes. It is made if it is missing.
        example: Write a whole bundle with invented evidence.
        results: Write a whole bundle of the scoped lane from these: saved results of any commands that measure, or
            their folders. Their input files are copied in. What cannot be recomputed is cited as only declared.
        system: The system of `results` that is the product; by default the first. The others become baselines.
        claims: Start a manifest of the scoped lane by hand, with these claims.

    Raises:
        DataError: A result is damaged, or its files are missing or have changed.
    """
    if isinstance(results, str | os.PathLike):
        results = [results]
    if isinstance(claims, str):
        claims = [claims]
    if sum(map(bool, (example, results, claims))) > 1:
        from_results = for_caller(command="--from RESULT", library="results")
        claim = option("claims", flag="--claim")
        raise UsageError(f"give only one of {option('example')}, {from_results} and {claim}")
    if system is not None and not results:
        raise UsageError(f"{option('system')} needs {for_caller(command='--from RESULT', library='results')}")
    chosen = list(dict.fromkeys(map(_claim_named, claims)))
    target = real_path(folder)
    # It is built on the same file system, so that its files can be moved into place.
    near = next(parent for parent in (target, *target.parents) if parent.exists())
    if not near.is_dir():
        raise UsageError(f"{printable(str(near))} is a file; give a new folder")
    clear_stale_scratch(near)
    with tempfile.TemporaryDirectory(prefix=".mtp-", suffix=".tmp", dir=near) as scratch:
        built = Path(scratch)
        if results or chosen:
            write_atomically(built / SCOPED_SCHEMA_NAME, json_text(load_schema(f"{MANIFEST}.{SCOPED_LANE}")))
        else:
            write_atomically(built / SCHEMA_NAME, json_text(load_schema(MANIFEST)))
        if example:
            from mtp_core.proof.authoring.example import write_example

            write_example(built)
        elif results:
            from mtp_core.proof.authoring.from_results import write_bundle

            write_bundle(built, results, system, default_product=target.name)
        elif chosen:
            write_atomically(built / MANIFEST_NAME, json_text(scoped_scaffold(chosen)))
        else:
            write_atomically(built / MANIFEST_NAME, json_text(scaffold()))
        _move_into(Path(folder), built)
    return Path(folder, MANIFEST_NAME)


def _claim_named(name: str) -> Claim:
    id_ = re.sub(r"[ -]", "_", name.strip().lower())
    check_choice("claim", id_, CLAIMS)
    return cast(Claim, id_)


def _move_into(folder: Path, built: Path) -> None:
    names = [file.relative_to(built) for file in built.rglob("*") if file.is_file()]
    for name in names:
        file = folder / name
        # A file with these very bytes may be left by a run that was killed.
        if os.path.lexists(file) and not (file.is_file() and filecmp.cmp(file, built / name, shallow=False)):
            raise UsageError(f"{printable(str(file))} already exists; give a new folder")
    for source in sorted(filter(Path.is_dir, built.rglob("*"))):
        (folder / source.relative_to(built)).mkdir(stat.S_IMODE(source.stat().st_mode), parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    # The manifest comes last, so that a bundle that has one is whole.
    for name in sorted(names, key=lambda name: name == Path(MANIFEST_NAME)):
        (built / name).replace(folder / name)
