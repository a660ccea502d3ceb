import json

import jsonschema

import mtp_core as mtp
from tests.benchmarks.harness import faster, process, scaling
from tests.support import SAMPLES, load, real_manifest, save


def long_artifact(path, spans):
    artifact = load(SAMPLES / "artifact.json")
    turns = artifact["transcriptSpans"]
    artifact["transcriptSpans"] = [turns[i % len(turns)] | {"id": f"span-{i}"} for i in range(spans)]
    path.write_text(json.dumps(artifact))
    assert mtp.validate(path).findings == []
    return path


def rows(scratch):
    manifest = save(scratch / "manifest.json", real_manifest(scratch))
    schema = save(scratch / "schema.json", mtp.load_schema("proof_manifest.real_product"))
    yield faster(
        "`mtp validate` on a manifest, against `check-jsonschema`; whole processes",
        process("mtp", "validate", manifest),
        process("check-jsonschema", "--schemafile", schema, manifest),
        at_least=1.3,
    )
    tiny, small, large = (long_artifact(scratch / f"{spans}.json", spans) for spans in (50, 5_000, 50_000))
    stock, parsed = jsonschema.Draft202012Validator(mtp.load_schema("meeting_artifact")), load(large)
    yield faster(
        "50,000 spans, parsing and rules included, against `jsonschema` on parsed JSON",
        lambda: mtp.validate(large),
        lambda: stock.validate(parsed),
        at_least=15,
    )
    yield from scaling("Validating 50,000 spans, against 5,000", "validate", tiny, small, large)
