"""Whatever stands in a bundle's manifest or in a saved result, mtp gives a verdict or an error of its own."""

import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import mtp_core as mtp
from mtp_core.proof.authoring.splicing import spliced
from mtp_core.strategies import mangled_json
from mtp_core.strategies.mangling import json_values
from tests.html.pages import hostile_results
from tests.support import load, save

fewer = settings(max_examples=settings().max_examples // 3)


@pytest.fixture(scope="module")
def folder(pristine_example, tmp_path_factory):
    return shutil.copytree(pristine_example / "bundle", tmp_path_factory.mktemp("fuzz") / "bundle")


@pytest.fixture(scope="module")
def results(pristine_example, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("NO_PROXY", "127.0.0.1")
        return hostile_results(tmp_path_factory.mktemp("results"), pristine_example / "bundle")


def mangled(data, document):
    section = data.draw(st.sampled_from(list(document)))
    rest = {name: value for name, value in document.items() if name != section}
    return rest | data.draw(mangled_json({section: document[section]}, also=["logs", "\ud83d"], most=1))


@fewer
@given(st.data())
def test_filling_a_mangled_manifest_leaves_no_mismatch(folder, data):
    manifest = load(folder / "manifest.json")
    sources = data.draw(st.sets(st.sampled_from(sorted(manifest["recompute"])), min_size=1, max_size=3))
    manifest["recompute"] = {key: own for key, own in manifest["recompute"].items() if key in sources}
    part = {"recompute": manifest["recompute"]} if data.draw(st.booleans()) else manifest
    path = save(folder / "mangled.json", manifest | mangled(data, part))
    with suppress(mtp.DataError):
        result = mtp.fill_manifest(path)
        assert "metric-mismatch" not in [finding["rule"] for finding in result["findings"]]
        assert mtp.verify(mtp.build_report(path))["passed"] or mtp.validate(path).warnings


@given(st.sampled_from(["proof", "score", "notes", "judge", "qoe"]), st.data())
def test_a_mangled_result_gets_a_page_and_a_verdict_or_an_error_of_ours(results, name, data):
    result = mangled(data, results[name])
    with suppress(mtp.MtpError):
        page = mtp.render_html(result, results["judge"]).encode().decode()
        # The page's own script is the only one.
        assert ("<script>alert" in page, "<img" in page, page.count("<script") > 1) == (False, False, False)
    if name in ("score", "notes"):
        with suppress(mtp.MtpError):
            assert mtp.validate(mtp.verify(result)).valid


@st.composite
def grown(draw, value):
    if draw(st.integers(0, 4)) == 0 and not isinstance(value, dict):
        return draw(json_values)
    if isinstance(value, dict):
        return {key: draw(grown(own)) for key, own in value.items()} | draw(
            st.dictionaries(st.text(max_size=2), st.integers(), max_size=2)
        )
    return (
        [*(draw(grown(own)) for own in value), *draw(st.lists(json_values, max_size=2))]
        if isinstance(value, list)
        else value
    )


@given(json_values.flatmap(lambda old: st.tuples(st.just(old), grown(old))), st.sampled_from([None, 0, 2, "\t"]))
@example(([None, {"": None}], [None, {}]), None)
def test_spliced_text_is_the_new_value(change, indent):
    old, new = change
    assert json.loads(spliced(json.dumps(old, indent=indent), old, new)) == new
