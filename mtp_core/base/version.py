import re

__version__ = "0.3.0"


def signature_of(method: str, *settings: str) -> str:
    """What a score carries, so that only like is compared with like."""
    return "|".join([method, *settings, f"mtp:{__version__}"])


def without_version(signature: str) -> str:
    """Without mtp's version or a checker's, which an earlier release did not record."""
    return re.sub(r"\|checker_version:\d+", "", signature.partition("|mtp:")[0])
