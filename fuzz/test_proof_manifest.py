import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from fuzz.strategies import damaged, json_values, of_another_type, places, unknown_members
from mtp_core.strategies import manifests
from mtp_fixtures import MOCK_MANIFEST
from tests.support import DELETE, edited, mock_manifest, real_manifest, save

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


def typed_places(manifest):
    return st.sampled_from([(pointer, value) for pointer, value in places(manifest) if "/proof/" not in pointer])


@given(st.data())
def test_order_repeats_and_unknown_members_change_nothing(folder, data):
    section = data.draw(st.sampled_from(SECTIONS))
    rows = [row | data.draw(unknown_members) for row in data.draw(st.permutations(MOCK[section]))]
    manifest = MOCK | {section: rows, "surfaces": [*data.draw(st.permutations(MOCK["surfaces"])), "", "zoom"]}
    report, expected = mtp.build_report(save(folder / "m.json", manifest), strict=True), mtp.build_report(MOCK_MANIFEST)
    assert {key for key in report if report[key] != expected[key]} <= {
        "manifest_path",
        "manifest_sha256",
        "generated_at_unix",
    }
    assert mtp.load_manifest(manifest).to_document() == manifest


@fewer
@given(st.data())
def test_a_wrong_type_or_a_missing_member_gives_one_finding(real, folder, data):
    pointer, value = data.draw(typed_places(real))
    replacement = data.draw(of_another_type(value) | (st.nothing() if pointer[-1].isdigit() else st.just(DELETE)))
    result = check(edited(real, {pointer: replacement}), lane="real_product", base_dir=folder)
    assert [(finding.severity, finding.pointer) for finding in result.findings] == [("error", pointer)]


@given(st.data())
def test_a_slip_of_the_finger_gives_at_most_one_finding(real, folder, data):
    pointer, word = data.draw(typed_places(real).filter(lambda place: isinstance(place[1], str)))
    result = mtp.validate(edited(real, {pointer: word + "q"}), lane="real_product", base_dir=folder)
    assert [finding.pointer for finding in result.findings] in ([], [pointer])


@fewer
@given(typed_places(MOCK), json_values)
def test_whatever_passes_gives_a_valid_report(folder, place, value):
    path = save(folder / "m.json", edited(MOCK, {place[0]: value}))
    if check(path, lane="mocked_plumbing").valid:
        assert mtp.validate(json.dumps(mtp.build_report(path)).encode()).valid


@given(st.binary(max_size=40) | damaged(MOCK_MANIFEST.read_bytes()))
def test_any_bytes_give_located_findings(data):
    assert all(finding.line and finding.column for finding in check(data, contract="proof_manifest").findings)


@fewer
@given(manifests())
def test_a_published_manifest_is_valid_and_round_trips(manifest):
    assert mtp.validate(manifest).findings == []
    assert mtp.load_manifest(manifest).to_document() == manifest
