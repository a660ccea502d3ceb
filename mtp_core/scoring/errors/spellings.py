"""Counting errors as they were written, without letting case and punctuation split a count."""

import re
from collections import Counter, defaultdict

from mtp_models.dicts.score_result import Confusion

_AROUND_A_WORD = re.compile(r"^[\"“„«¿¡]+|[\"”».,;:!?…。，、！？]+$")


class Spellings:
    """Counts of what was said and what was heard. Each is shown in its commonest spelling."""

    def __init__(self) -> None:
        self._spellings: dict[tuple[str, str], Counter[tuple[str, str]]] = defaultdict(Counter)

    def add(self, said: str, heard: str, count: int = 1) -> None:
        """Either text may be empty."""
        bare = _AROUND_A_WORD.sub("", said) or said, _AROUND_A_WORD.sub("", heard) or heard
        key = bare[0].casefold(), bare[1].casefold()
        if key[0] == key[1]:  # With no normaliser, the case or the punctuation is the error.
            key = bare = said, heard
        self._spellings[key][bare] += count

    def update(self, other: "Spellings") -> None:
        for key, spellings in other._spellings.items():
            self._spellings[key].update(spellings)

    def commonest(self, most: int) -> list[Confusion]:
        rows: list[Confusion] = []
        for spellings in sorted(self._spellings.values(), key=Counter.total, reverse=True)[:most]:
            (((said, heard), _),) = spellings.most_common(1)
            rows.append({"reference": said or None, "hypothesis": heard or None, "count": spellings.total()})
        return rows
