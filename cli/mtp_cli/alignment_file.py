"""The file of `--alignment`."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtp_core.base.errors import UsageError
from mtp_core.base.files import real_path
from mtp_core.base.tables import csv_text
from mtp_core.base.wording import printable
from mtp_core.results.replacing import save_output

if TYPE_CHECKING:
    from mtp_core.scoring.scores import Scores


def check_alignment_path(path: Path, output: Path | None) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"`--alignment` writes a .csv or a .parquet file, and {printable(str(path))} is neither")
    if output and real_path(output) == real_path(path):
        raise UsageError("`--alignment` and `--output` name the same file")


def write_alignment(path: Path, systems: Sequence["Scores"]) -> None:
    import polars as pl

    frames = []
    for system in systems:
        if system.alignment is None:
            raise UsageError(f"{printable(system.name)} has no alignment, as no metric of words was computed")
        frames.append(system.alignment.select(pl.lit(system.name).alias("system"), pl.all()))
    frame = pl.concat(frames)
    if path.suffix.lower() == ".csv":
        save_output(path, csv_text(frame.columns, frame.iter_rows()))
    else:
        stream = io.BytesIO()
        frame.write_parquet(stream)
        save_output(path, stream.getvalue())
