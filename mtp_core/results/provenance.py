"""Whether the paths inside a result may be followed. A result from memory may be a stranger's upload."""

import os

from mtp_core.base.files import PathLike
from mtp_core.base.options import option
from mtp_core.base.version import __version__
from mtp_core.results.migration import version_of
from mtp_core.validation.documents import DocumentSource


def why_files_stay_unread(source: DocumentSource, bundle: PathLike | None) -> str | None:
    if bundle is not None or isinstance(source, str | os.PathLike) or _was_made_here(source):
        return None
    return f"the result came from memory, so its files are not read; give their folder as {option('bundle')}"


def _was_made_here(source: DocumentSource) -> bool:
    """A result that this process returned names only files that the caller gave.

    It holds the version's own string object, where parsed JSON can hold only an equal one.
    """
    return isinstance(source, dict) and version_of(source) is __version__
