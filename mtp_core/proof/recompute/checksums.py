"""The checksum of a data set, by the algorithm that the manifest's checksum uses."""

import hashlib
import re
from pathlib import Path

from mtp_core.base.errors import DataError
from mtp_core.base.files import file_digest, visible_files
from mtp_core.base.wording import listing, quote

_BY_LENGTH = {32: "md5", 40: "sha1", 64: "sha256", 96: "sha384", 128: "sha512"}


def checksum_like(declared: str | None, data: Path) -> tuple[str, str]:
    """The checksum and its algorithm. One that agrees comes back as it was spelled.

    A folder's is that of the lines `DIGEST  PATH`, one for each file, sorted by path.
    """
    prefix, _, digits = (declared or "").rpartition(":")
    algorithm = re.sub("[-_]", "", prefix.lower()) or _BY_LENGTH.get(len(digits), "sha256")
    if algorithm not in _BY_LENGTH.values():
        raise DataError(f"the checksum's algorithm is {quote(prefix)}; use {listing(_BY_LENGTH.values(), 'or')}")
    if data.is_dir():
        names = sorted(file.relative_to(data).as_posix() for file in visible_files(data))
        lines = "".join(f"{file_digest(data / name, algorithm)}  {name}\n" for name in names)
        digest = hashlib.new(algorithm, lines.encode(errors="surrogateescape")).hexdigest()
    else:
        digest = file_digest(data, algorithm)
    if declared and digits.lower() == digest:
        return declared, algorithm
    return f"{algorithm}:{digest}", algorithm
