"""The example bundle. It is made as a user makes one: the scaffold, the evidence, the author's words, then `fill`."""

import json
import shutil
from pathlib import Path
from typing import Any

from mtp_core.adversarial.generating import SAMPLE_OUTPUT, generate_scenarios
from mtp_core.base.files import json_text, write_atomically
from mtp_core.base.json_values import JsonObject
from mtp_core.proof.authoring.example_evidence import evidence_files, route_files
from mtp_core.proof.authoring.filling import fill_manifest
from mtp_core.proof.authoring.scaffold import MANIFEST_NAME, scaffold
from mtp_fixtures import FOLDER

_CLAIMS = FOLDER / "example/claims.json"


def write_example(folder: Path) -> None:
    manifest = _with_claims(scaffold(), json.loads(_CLAIMS.read_bytes()))
    files = evidence_files()
    for route in manifest["parity_matrix"]:
        files |= route_files(route["id"])
        manifest["recompute"]["routes"][route["id"]] = {
            "hypothesis": f"routes/{route['id']}.vtt",
            "events": f"routes/{route['id']}.csv",
            "baseline": {"hypothesis": "baselines/previous_release.vtt", "events": "baselines/previous_release.csv"},
        }
    for name, content in (files | {MANIFEST_NAME: json_text(manifest).encode()}).items():
        write_atomically(folder / name, content)
    for case in generate_scenarios(folder / "adversarial/cases"):
        sample = folder / "adversarial/cases" / case["class"] / SAMPLE_OUTPUT
        shutil.copytree(sample, folder / "adversarial/outputs" / case["class"])
    fill_manifest(folder / MANIFEST_NAME)


def _with_claims(blank: Any, claims: Any) -> Any:
    """For a list of rows, the claims are by id; `*` holds those of every row, and a new id adds a row."""
    if isinstance(blank, list) and isinstance(claims, dict):
        rows: dict[str, JsonObject] = {row["id"]: row for row in blank if row["id"]}
        for id_ in claims:
            if id_ != "*" and id_ not in rows:
                rows[id_] = blank[0] | {"id": id_}
        return [_with_claims(_with_claims(row, claims.get("*", {})), claims.get(id_, {})) for id_, row in rows.items()]
    if isinstance(blank, dict) and isinstance(claims, dict):
        return blank | {key: _with_claims(blank.get(key), claim) for key, claim in claims.items()}
    return claims
