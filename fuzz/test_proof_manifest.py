import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.strategies import documents, mangled_bytes, mangled_json, manifests
from mtp_core.strategies.mangling import json_values
from mtp_fixtures import MOCK_MANIFEST
from tests.support import edited, mock_manifest, real_manifest, save

MOCK = mock_manifest()
SECTIONS = [key for key, value in MOCK.items() if isinstance(value, list) and isinstance(value[0], dict)]
# The reference engine takes a fifth of a second over one manifest.
fewer = settings(max_examples=settings.default.max_examples // 3)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("bundle")


@pytest.fixture(scope="module")
def real(folder):
    return real_manifest(folder)


def check(source, **options):
    result = mtp.validate(source, **options)
    assert result == mtp.validate(source, engine="jsonschema", **options)
    return result


def strings_of(value, pointer=""):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    if isinstance(value, str) and "/proof/" not in pointer:
        yield pointer, value
    for step, item in items:
        yield from strings_of(item, f"{pointer}/{step}")


@given(st.data())
def test_order_repeats_and_unknown_members_change_nothing(folder, data):
    section = data.draw(st.sampled_from(SECTIONS))
    rows = [row | {"x_vendor": data.draw(json_values)} for row in data.draw(st.permutations(MOCK[section]))]
    manifest = MOCK | {section: rows, "surfaces": [*data.draw(st.permutations(MOCK["surfaces"])), "", "zoom"]}
    report, expected = mtp.build_report(save(folder / "m.json", manifest), strict=True), mtp.build_report(MOCK_MANIFEST)
    assert {key for key in report if report[key] != expected[key]} <= {
        "manifest_path",
        "manifest_sha256",
        "generated_at_unix",
    }
    assert mtp.load_manifest(manifest).to_document() == manifest


@fewer
@given(documents("proof_manifest", valid=False))
def test_one_broken_thing_gives_one_error(drawn):
    assert [(error.rule, error.pointer) for error in check(drawn.document).errors] == [(drawn.rule, drawn.pointer)]


@fewer
@given(documents("proof_manifest.real_product", valid=False))
def test_one_broken_thing_gives_one_error_in_the_real_lane(drawn):
    errors = mtp.validate(drawn.document, lane="real_product", recompute=False).errors
    found = [
        (error.rule, error.pointer) for error in errors if error.rule not in ("evidence-file-exists", "files-not-read")
    ]
    assert found == [(drawn.rule, drawn.pointer)]


@given(st.data())
def test_a_slip_of_the_finger_gives_at_most_one_finding(real, folder, data):
    pointer, word = data.draw(st.sampled_from(list(strings_of(real))))
    result = mtp.validate(edited(real, {pointer: word + "q"}), lane="real_product", base_dir=folder)
    assert [finding.pointer for finding in result.findings] in ([], [pointer])


@fewer
@given(mangled_json(MOCK, most=1))
def test_whatever_passes_gives_a_valid_report(folder, manifest):
    path = save(folder / "m.json", manifest)
    if check(path, lane="mocked_plumbing").valid:
        assert mtp.validate(json.dumps(mtp.build_report(path)).encode()).valid


@given(st.binary(max_size=40) | mangled_bytes(MOCK_MANIFEST.read_bytes()))
def test_any_bytes_give_located_findings(data):
    assert all(finding.line and finding.column for finding in check(data, contract="proof_manifest").findings)


@fewer
@given(manifests())
def test_a_published_manifest_is_valid_and_round_trips(manifest):
    assert mtp.validate(manifest).findings == []
    assert mtp.load_manifest(manifest).to_document() == manifest
