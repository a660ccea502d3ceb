"""The public constants of the original's `cli` module, read from the manifest's contract. Each is a set."""

import re

from mtp_core.results.metrics import get_metric
from mtp_core.validation import contracts

_CONTRACT = contracts.get_contract(contracts.MANIFEST)


def _values(definition: str) -> set[str]:
    return set(_CONTRACT.vocabulary(definition))


def _required(definition: str) -> set[str]:
    return set(_CONTRACT.definition(definition)["required"])


def _confirmed_resolutions() -> set[str]:
    """Those for which the contract demands a high confidence."""
    (rule,) = (rule for rule in _CONTRACT.definition("NameCase")["allOf"] if "if" in rule)
    return set(rule["if"]["properties"]["expected_resolution"]["enum"])


def _forbidden_terms() -> set[str]:
    """The words in the pattern that a naming policy must not match. It spells each letter in both cases: `[aA]`."""
    (rule,) = (rule for rule in _CONTRACT.definition("NamingPolicy")["allOf"] if "not" in rule)
    terms = re.findall(r"(?:\[[a-z][A-Z]\] ?){2,}", rule["not"]["pattern"])
    return {re.sub(r"[^a-z ]", "", term) for term in terms}


LANES = _values("Lane") - {"scoped_product"}  # The original has two lanes.
REQUIRED_SURFACES = _values("Surface")
REQUIRED_CAPTURE_MODES = _values("CaptureMode")
REQUIRED_CAPTURE_PATHS = _values("CapturePathId")
REQUIRED_EVIDENCE = _values("EvidenceType")
REQUIRED_SPEAKER_OPERATIONS = _values("OperationId")
REQUIRED_AUDIO_VISUAL_CASES = _values("AudioVisualCaseId")
REQUIRED_AUDIO_VISUAL_COVERAGE = _values("AudioVisualCoverage")
REQUIRED_AUDIO_VISUAL_TASKS = _values("AudioVisualTask")
REQUIRED_AUDIO_VISUAL_METRICS = _values("AudioVisualMetric")
ALLOWED_AUDIO_VISUAL_IDENTITY_SOURCES = _values("IdentitySource")
REQUIRED_GENERATED_ARTIFACT_SCORE_IDS = _values("ScoreId")
GENERATED_ARTIFACT_JUDGE_MODES = _values("JudgeMode")
REQUIRED_BASELINE_COMPARISONS = _values("BaselineId")
BASELINE_COMPARISON_TYPES = _values("BaselineType")
BASELINE_RUN_STATUSES = _values("RunStatus")
BASELINE_REVIEW_STATUSES = _values("ReviewStatus")
REQUIRED_BASELINE_CONDITIONS = _values("BaselineCondition")
REQUIRED_BASELINE_METRICS = _values("BaselineMetric")
REQUIRED_FUZZ_TARGETS = _values("FuzzTarget")
REQUIRED_ADVERSARIAL_CLASSES = _values("AdversarialClass")
REQUIRED_QA_FLOWS = _values("QaFlow")
QA_VERDICTS = _values("QaVerdict")
REQUIRED_SPEAKER_NAME_PROVENANCE_CASES = _values("NameCaseId")
REQUIRED_SPEAKER_NAME_SOURCES = _values("NameSource")
REQUIRED_SPEAKER_NAME_SIGNALS = _values("NameSignal")
REQUIRED_SPEAKER_NAME_RESOLUTIONS = _values("NameResolution")
REQUIRED_SCENARIOS = _values("ScenarioId")
REQUIRED_DATASET_CONDITIONS = _values("DatasetCondition")
REQUIRED_DATASET_ANNOTATIONS = _values("AnnotationType")
REQUIRED_QUALITY_METRICS = _values("QualityMetrics")
REQUIRED_DETAILED_METRICS = _values("DetailedMetric")
LATENCY_METRICS = _values("LatencyMetrics")
REQUIRED_PARITY_LANES = _values("RouteId")
PARITY_LANE_STATUSES = _values("RouteStatus")
REQUIRED_PARITY_ARTIFACT_SCHEMA = _values("RouteArtifact")
REQUIRED_PARITY_EVIDENCE = _values("RouteEvidence")
PARITY_REQUIRED_EVIDENCE_PLATFORMS = _values("CorePlatform")
PARITY_EVIDENCE_PLATFORMS = _values("Platform")
PARITY_PRIVACY_MODES = _values("PrivacyMode")

REQUIRED_CAPTURE_PATH_FIELDS = _required("CapturePath")
REQUIRED_SPEAKER_OPERATION_FIELDS = _required("SpeakerOperation")
REQUIRED_AUDIO_VISUAL_FIELDS = _required("AudioVisualCase")
REQUIRED_GENERATED_ARTIFACT_SCORE_FIELDS = _required("NotesScore")
REQUIRED_BASELINE_COMPARISON_FIELDS = _required("BaselineComparison")
REQUIRED_ADVERSARIAL_FIELDS = _required("AdversarialCase")
REQUIRED_QA_FIELDS = _required("QaReview")
REQUIRED_SPEAKER_NAME_PROVENANCE_FIELDS = _required("NameCase")
REQUIRED_SCENARIO_FIELDS = _required("Scenario")
REQUIRED_DATASET_FIELDS = _required("DatasetSource")
REQUIRED_PARITY_METRICS = _required("RouteMetrics")

CONFIRMED_SPEAKER_NAME_RESOLUTIONS = _confirmed_resolutions()
FORBIDDEN_SPEAKER_NAME_POLICY_TERMS = _forbidden_terms()

KNOWN_METRICS = REQUIRED_QUALITY_METRICS | REQUIRED_DETAILED_METRICS
RATIO_METRICS = KNOWN_METRICS - LATENCY_METRICS

_ROUTE_METRICS = _CONTRACT.definition("RouteMetrics")["properties"]
PARITY_STRING_METRICS = {name for name in REQUIRED_PARITY_METRICS if _ROUTE_METRICS[name]["type"] == "string"}
PARITY_NUMERIC_METRICS = REQUIRED_PARITY_METRICS - PARITY_STRING_METRICS
# The contract lets an error rate exceed 1, so its range does not tell a ratio from other numbers.
PARITY_RATIO_METRICS = {name for name in PARITY_NUMERIC_METRICS if get_metric(name).unit == "ratio"}
PARITY_NON_NEGATIVE_METRICS = {
    name for name in PARITY_NUMERIC_METRICS - PARITY_RATIO_METRICS if _ROUTE_METRICS[name]["minimum"] == 0
}
