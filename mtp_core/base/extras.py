"""Optional dependencies."""

from importlib.util import find_spec

from mtp_core.base.errors import UsageError


def is_installed(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False


def require_extra(extra: str, module: str, purpose: str) -> None:
    if not is_installed(module):
        raise UsageError(
            f"{purpose} needs the `{extra}` extra: in mtp's checkout, run `pip install -e '.[{extra}]'`;"
            f" elsewhere, `pip install 'mtp[{extra}] @ git+URL_OF_REPOSITORY'`"
        )
