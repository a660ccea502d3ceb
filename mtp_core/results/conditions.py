"""Tags as conditions. A tag is `COLUMN=VALUE`, such as `condition=babble:5`, or a bare word."""

from collections.abc import Collection, Mapping

from mtp_core.base.errors import UsageError
from mtp_core.base.wording import check_choice, listing, quote
from mtp_core.results.metrics import Metric

CLEAN = "clean"
CONDITION_COLUMN = "condition"


def value_of(tag: str) -> str:
    return tag.split("=", 1)[-1]


def clean_tag_for(tag: str, tags: Collection[str]) -> str | None:
    """The tag of the same column whose value is `clean`, if there is one and this is not it."""
    clean_tag = tag.removesuffix(value_of(tag)) + CLEAN
    if clean_tag != tag and clean_tag in tags:
        return clean_tag
    return None


def condition_tags(tags: Collection[str]) -> list[str]:
    """The tags of the column `condition`. Without that column, every tag is taken for a condition."""
    return [tag for tag in tags if tag.startswith(f"{CONDITION_COLUMN}=")] or list(tags)


def worst_condition(rates: Mapping[str, float | None], metric: Metric) -> str | None:
    """The tag with the worst rate. `rates` is by tag."""
    known = {tag: rate for tag in condition_tags(rates) if (rate := rates[tag]) is not None}
    choose = min if metric.higher_is_better else max
    return choose(known, key=known.__getitem__, default=None)


def find_tag(name: str, tags: Collection[str]) -> str:
    """The tag that a gate names, in full or by its value alone."""
    if name in tags:
        return name
    if not tags:
        raise UsageError(f"a gate names the condition {quote(name)}, but no recording has a condition or a tag")
    check_choice("condition", name, dict.fromkeys(map(value_of, tags)))
    matches = [tag for tag in tags if value_of(tag) == name]
    if len(matches) > 1:
        raise UsageError(f"the condition {quote(name)} could be {listing(matches, 'or')}; name one in full")
    return matches[0]
