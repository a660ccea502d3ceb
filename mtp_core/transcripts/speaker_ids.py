"""Ids for speakers that are the same in every run, and distinct in any script."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable


def speaker_ids(labels: Iterable[str]) -> dict[str, str]:
    """`speaker-ann-lee`, with a hash of the label added where the letters alone could name someone else."""
    slugs = {label: re.sub("[^a-z0-9]+", "-", label.lower()).strip("-") for label in labels}
    uses = Counter(slug for label, slug in slugs.items() if label.isascii())

    def identify(label: str, slug: str) -> str:
        if slug and label.isascii() and uses[slug] == 1:
            return f"speaker-{slug}"
        # No slug holds two hyphens in a row, so no label can spell out another's id.
        digest = hashlib.sha256(label.encode(errors="surrogatepass")).hexdigest()[:12]
        if not slug:
            return f"speaker--{digest}"
        return f"speaker-{slug}--{digest}"

    return {label: identify(label, slug) for label, slug in slugs.items()}
