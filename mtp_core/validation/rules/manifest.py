"""Comparisons between the members of a proof manifest."""

from collections import Counter
from collections.abc import Iterator

from mtp_core.base.wording import listing, quote
from mtp_core.validation.results import Fault
from mtp_core.validation.routes import EACH, follow
from mtp_core.validation.rules.subject import Subject

_SCORE_TOLERANCE = 1e-6
_MOST_LISTED = 20


def passed_follows_from_score(subject: Subject) -> Iterator[Fault]:
    for path, row in subject.each("/generated_artifact_scores/*"):
        if not row.keys() >= {"observed_score", "threshold", "higher_is_better", "passed"}:
            continue
        score, threshold = row["observed_score"], row["threshold"]
        if row["higher_is_better"]:
            better, is_met = "higher", score >= threshold
        else:
            better, is_met = "lower", score <= threshold
        if row["passed"] != is_met:
            verb = "meets" if is_met else "misses"
            message = f"must be {quote(is_met)}: {score} {verb} the threshold {threshold}, as {better} is better"
            yield Fault("score-passed-consistent", (*path, "passed"), message)


def scores_agree_with_metrics(subject: Subject) -> Iterator[Fault]:
    for path, row in subject.each("/generated_artifact_scores/*"):
        declared, observed = subject.document.get("metrics", {}).get(row.get("id")), row.get("observed_score")
        # Rounded, so that a difference of exactly the tolerance is not tipped over it by binary fractions.
        if declared is not None and observed is not None and round(abs(declared - observed), 12) > _SCORE_TOLERANCE:
            message = f"is {observed}, but /metrics/{row['id']} is {declared}; make them agree"
            yield Fault("score-metric-mismatch", (*path, "observed_score"), message)


def active_routes_share_artifacts(subject: Subject) -> Iterator[Fault]:
    route = ("parity_matrix", EACH, subject.contract.definition("IsActive"), "artifact_schema")
    # A required artifact that a route lacks has a finding already.
    ignored = {"", *subject.contract.vocabulary("RouteArtifact")}
    extras = {path: frozenset(items) - ignored for path, items in follow(subject.document, route) if None not in items}
    if not extras:
        return
    usual, _ = Counter(extras.values()).most_common(1)[0]
    for path, artifacts in extras.items():
        differences = []
        if added := artifacts - usual:
            differences.append(f"has {_some_of(added)}")
        if lacking := usual - artifacts:
            differences.append(f"lacks {_some_of(lacking)}")
        if differences:
            message = f"{' and '.join(differences)}, unlike other active routes; give them all the same artifacts"
            yield Fault("parity-artifacts-same", path, message)


def _some_of(names: frozenset[str]) -> str:
    if len(names) > _MOST_LISTED:
        return f"{len(names):,} artifacts, such as {quote(min(names))}"
    return listing(sorted(names))


RULES = (passed_follows_from_score, scores_agree_with_metrics, active_routes_share_artifacts)
