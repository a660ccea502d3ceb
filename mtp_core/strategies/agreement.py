"""Makes a document's members agree with each other, as the rules that a schema cannot state ask."""

from collections.abc import Callable
from datetime import datetime

from mtp_core.base.json_values import JsonObject
from mtp_core.strategies.choices import Choices
from mtp_core.validation.contracts import ARTIFACT, MANIFEST, get_contract

_LATEST_MS = 2**51
_LONGEST_SPAN_MS = 40_000


def _settle_artifact(artifact: JsonObject, choices: Choices) -> None:
    speakers = {speaker["id"]: speaker for speaker in artifact["diarizedSpeakers"]}
    for span in artifact["transcriptSpans"]:
        _run_forward(span)
        streams = speakers[span["speakerId"]]["sourceStreamIds"] if "speakerId" in span else None
        if streams and span["sourceStreamId"] not in streams:
            span["sourceStreamId"] = streams[0]
        if span["words"] and choices.chance(0.7):
            span["text"] = " ".join(word["text"] for word in span["words"])
        if choices.chance(0.05):
            span["words"].reverse()
    if not choices.chance(0.4):
        artifact["transcriptSpans"].sort(key=lambda span: span["startMs"])
    # The contract allows this only with no transcript, so chance alone seldom gives it.
    if not artifact["transcriptSpans"] and choices.chance(0.3):
        artifact["meeting"]["consent"]["state"] = "denied"
    binding_of = {binding["diarizedSpeakerId"]: binding["id"] for binding in artifact["entityBindings"]}
    for id_, speaker in speakers.items():
        if speaker.pop("entityBindingId", None) is not None and id_ in binding_of:
            speaker["entityBindingId"] = binding_of[id_]
        for name in speaker.keys() & {"sourceStreamIds", "platformParticipantIds"}:
            speaker[name] = list(dict.fromkeys(speaker[name]))
    _put_in_order(artifact["meeting"], "startedAt", "endedAt", datetime.fromisoformat)
    for participant in artifact["platformParticipants"]:
        _put_in_order(participant, "joinedAtMs", "leftAtMs", float)
    for media in artifact["media"]:
        if choices.chance(0.1):  # The same content has the same address.
            media["url"] = artifact["media"][0]["url"]
        digest = media["url"].rpartition("/")[2].partition(".")[0]
        if "checksum" in media and len(digest) == 64:
            media["checksum"] = digest


def _run_forward(span: JsonObject) -> None:
    """The drawn end gives the span's length, which its words share."""
    start, words = min(span["startMs"], _LATEST_MS), span["words"]
    length = max(int(span["endMs"]) % _LONGEST_SPAN_MS, len(words), 1)
    span |= {"startMs": start, "endMs": start + length}
    for index, word in enumerate(words):
        word["startMs"], word["endMs"] = (start + length * edge // len(words) for edge in (index, index + 1))


def _put_in_order(row: JsonObject, first: str, last: str, key: Callable[..., datetime | float]) -> None:
    if first in row and last in row:
        row[first], row[last] = sorted((row[first], row[last]), key=key)


def _settle_manifest(manifest: JsonObject, choices: Choices) -> None:
    for row in manifest["generated_artifact_scores"]:
        score = row["observed_score"] = manifest["metrics"].get(row["id"], row["observed_score"])
        if row["passed"] and not _meets(row):
            row["threshold"] = score
        row["passed"] = _meets(row)
    is_active = get_contract(MANIFEST).definition("IsActive")["properties"]["status"]["enum"]
    active = [route for route in manifest["parity_matrix"] if route["status"] in is_active]
    for route in active:
        route["artifact_schema"] = choices.shuffled(active[0]["artifact_schema"])
    # To recompute is also to read each review, and no file is drawn.
    scores = manifest["generated_artifact_scores"]
    if manifest["provider_mode"] == "mock" and any(row["judge_mode"] == "manual" for row in scores):
        manifest.pop("recompute", None)
    # Their keys are ids of rows, and their values name files or tags that are not drawn.
    for source in "datasets", "routes", "baselines", "stressors":
        if source in manifest.get("recompute", ()) and manifest["provider_mode"] == "mock":
            manifest["recompute"][source] = {}


def _meets(row: JsonObject) -> bool:
    score, threshold = row["observed_score"], row["threshold"]
    return bool(score >= threshold if row["higher_is_better"] else score <= threshold)


SETTLE: dict[str, Callable[[JsonObject, Choices], None]] = {
    ARTIFACT: _settle_artifact,
    f"{MANIFEST}.mocked_plumbing": _settle_manifest,
    f"{MANIFEST}.real_product": _settle_manifest,
}
