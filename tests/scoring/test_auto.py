"""The default normaliser, users' equivalences, and the settings that results, baselines and bundles keep."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mtp_core as mtp
from mtp_core.metrics.normalizers import basic
from tests.scoring.meetings import seglst
from tests.support import SHARED, load, needs_shared, save

SAID = "So revenue grew twenty five percent to three million dollars, and we are all pleased with k8s."
HEARD = "So revenue grew 25% to $3 million, and we're all pleased with Kubernetes."
GERMAN = "Wir treffen uns um drei Uhr, und er bringt den Plan mit."


def corpus(*texts):
    return [row for index, text in enumerate(texts) for row in seglst(("Ann", 0, 9, text), recording=f"r{index}")]


def wer(said, heard, **options):
    return mtp.score(corpus(said), corpus(heard), metrics=["wer"], **options)["wer"]


def chosen(score):
    return tuple(part.partition(":")[2] for part in score["signature"].split("|")[1:3])


@pytest.fixture
def files(run):
    Path("ref.stm").write_text(f"m 1 Ann 0 9 {SAID}\n")
    Path("hyp.stm").write_text(f"m 1 Ann 0 9 {HEARD}\n")
    return "ref.stm", "hyp.stm"


def saved_wer(name):
    return load(Path(name))["systems"][0]["metrics"]["wer"]


@pytest.mark.parametrize(
    ("text", "normalizer", "unit"),
    [
        *((text, "english", "word") for text in (SAID, SAID.upper(), "twenty five", "$3 million", "Okay.", "25%")),
        ("José and Zoë met Müller at the café in São Paulo", "english", "word"),
        ("kiln door hinges budget ferry ticket " * 9, "english", "word"),
        *(
            (text, "basic", "word")
            for text in (
                GERMAN,
                "er kommt um acht",
                "No me gusta, eh, el plan.",
                "On a un problème avec le budget.",
                "Eu tenho um carro",
                "Er is nog een vergadering",
                "Tutakutana kesho asubuhi ofisini",
                "Встреча в три часа",
                "내일 회의가 있습니다",
            )
        ),
        *((text, "basic", "mixed") for text in ("我们明天 review the plan", "明日の会議です", "ประชุมพรุ่งนี้")),
        (f"{SAID} Ask 王 about it.", "english", "mixed"),
    ],
)
def test_the_reference_alone_decides(text, normalizer, unit):
    for heard in SAID, "好的":
        assert chosen(wer(text, heard).to_dict()) == (normalizer, unit)


@pytest.mark.parametrize(
    ("said", "heard", "counts"),
    [
        ("it grew twenty five percent to three million dollars", "It grew 25% to $3 million.", (0, 5)),
        ("it grew twenty five percent to three million dollars", "It grew 25% to $4 million.", (1, 5)),
        (GERMAN, GERMAN.replace(" um", "").replace(" er", ""), (2, 12)),
        ("我们明天 review 这个计划", "我们明天review那个计划。", (1, 9)),
        ("好 OK fine 吧", "好，OK，fine吧", (0, 4)),
        ("明日 は ミーティング", "明日はミーティング。", (0, 9)),
        ("ไป\u200bมา", "ไป นา", (1, 4)),
    ],
)
def test_the_default_counts_what_is_wrong(said, heard, counts):
    score = wer(said, heard)
    assert (score.errors, score.total) == counts


def test_characters_of_an_unspaced_script_have_no_spaces_between_them():
    cer = mtp.score(corpus("我们 go on 开会"), corpus("我门go on开会"), metrics=["cer"], cross_check=True)["cer"]
    assert (cer.errors, cer.total) == (1, 9)


def test_a_page_writes_unspaced_text_as_it_was(run):
    Path("ref.txt").write_text("我们明天 review 这个计划", encoding="utf-8")
    Path("hyp.txt").write_text("我们明天review那个计划", encoding="utf-8")
    assert "我们明天review" in mtp.render_html(mtp.compare(mtp.score("ref.txt", "hyp.txt")))


def test_explicit_settings_are_kept():
    assert wer("我们 review 计划", "", normalize="basic").total == wer("我们 review 计划", "", unit="word").total == 3
    assert wer("twenty five", "25", unit="char").errors == 10


def test_recordings_keep_their_own_languages_and_short_ones_take_the_usual_one(run):
    save(Path("ref.json"), corpus(SAID, GERMAN, SAID, "um okay"))
    save(Path("hyp.json"), corpus(HEARD, GERMAN.replace(" um", ""), HEARD, "okay"))
    Path("keywords.txt").write_text("25%\ndrei Uhr\n")
    assert run("score", "ref.json", "hyp.json", "--keywords", "keywords.txt", "-o", "a.json").code == 0
    (system,) = load(Path("a.json"))["systems"]
    by_recording = [scores["wer"] for scores in system["recordings"].values()]
    assert [chosen(score)[0] for score in by_recording] == ["english", "basic", "english", "english"]
    assert [by_recording[1]["errors"], by_recording[3]["errors"]] == [1, 0]
    assert chosen(system["metrics"]["wer"]) == ("basic+english", "word")
    assert (system["metrics"]["keyword_recall"]["rate"], system["metrics"]["keyword_recall"]["total"]) == (1, 3)
    assert run("verify", "a.json").code == run("init", "proof", "--from", "a.json").code == 0
    assert mtp.build_report("proof/manifest.json")["metrics"]["wer"] == round(system["metrics"]["wer"]["rate"], 6)
    for side in "ref.json", "hyp.json":
        save(Path(side), load(Path(side))[:1])
    gated = run("score", "ref.json", "hyp.json", "--metric", "wer", "--baseline", "a.json", "--shared-meetings")
    assert gated.code == 0


def test_a_baseline_supplies_its_settings_unless_others_are_given(run, files):
    assert run("score", *files, "--normalize", "basic", "--max-pause", "off", "-o", "old.json").code == 0
    assert run("score", *files, "--baseline", "old.json", "-o", "new.json").code == 0
    assert saved_wer("new.json") == saved_wer("old.json")
    assert run("verify", "new.json").code == 0
    assert run("score", *files, "--baseline", "old.json", "--normalize", "english").code == 2


def test_so_does_it_in_the_library(files):
    baseline = mtp.compare(mtp.score(corpus(SAID), corpus(HEARD), normalize="basic", max_pause_s=None))
    with ThreadPoolExecutor(1) as executor:
        scores = mtp.score(corpus(SAID), corpus(HEARD), executor=executor, progress=lambda *_: None)
    result = mtp.compare(pickle.loads(pickle.dumps(scores)), baseline=baseline)
    assert result["passed"]
    assert result["systems"][0]["metrics"] == baseline["systems"][0]["metrics"]

    Path("pairs.csv").write_text("meeting,system,reference,hypothesis\nm,a,ref.stm,hyp.stm\n")
    baseline = mtp.compare(mtp.score_pairs("pairs.csv", normalize="none"))
    assert mtp.compare(mtp.score_pairs("pairs.csv"), baseline=baseline)["systems"] == baseline["systems"]


def test_a_manifest_has_its_normaliser_written_out_and_means_basic_without(run, files):
    run("score", *files, "-o", "result.json")
    assert run("init", "proof", "--from", "result.json").code == 0
    path = Path("proof/manifest.json")
    manifest = load(path)
    assert manifest["recompute"]["speech"].pop("normalize") == "english"
    save(path, manifest)
    assert run("fill", path).code == 0
    assert load(path)["metrics"]["wer"] == round(wer(SAID, HEARD, normalize="basic").rate, 6)


@pytest.mark.parametrize(
    "content",
    [
        "Kubernetes = k8s",
        "\ufeff# ours\r\n\r\nKubernetes\tK8S  # the cluster\r\n",
        'sep=,\n"Kubernetes",k8s,,\n,,,',
        "Kubernetes;k8s",
    ],
)
@pytest.mark.parametrize("normalize", ["english", "basic", "whisper_english"])
def test_equivalences_as_people_write_them(content, normalize):
    score = wer("we run k8s", "We run Kubernetes.", equivalences=content.encode(), normalize=normalize)
    assert (score.errors, score.total) == (0, 3)
    assert "|equivalences:" in score.signature


def test_an_equivalence_runs_over_timed_words_and_matches_only_whole_phrases():
    groups = [["NYC", "New York City"], ["the big apple", "nyc"]]
    words = [("x", n, n + 0.9, word) for n, word in enumerate("to new york city in new york".split())]
    said = seglst(("Ann", 0, 7, "to the Big Apple in New York"))
    scores = mtp.score(said, seglst(*words), equivalences=groups, normalize="basic", explain=True)
    assert [(scores[name].errors, scores[name].total) for name in ("wer", "cpwer", "tcpwer")] == [(0, 5)] * 3
    assert wer("to NYC", "to New York", equivalences=groups).errors == 2
    assert wer("a kiln", "a oven", equivalences={"oven": "kiln"}).errors == 0


@pytest.mark.parametrize(("content", "line"), [("a = b\nlonely\n", 2), ("# none\n", 1), ('{"a": "b", "c": "d"}', 1)])
def test_bad_equivalences_are_refused_with_their_line(content, line):
    with pytest.raises(mtp.InvalidInput) as caught:
        wer("a", "a", equivalences=content.encode())
    assert [finding.line for finding in caught.value.findings] == [line]


def test_results_baselines_and_bundles_carry_the_equivalences(run, files):
    Path("same.txt").write_text("Kubernetes = k8s\nyes = mhm\n")
    assert "leaves nothing of `mhm`" in run("score", *files, "--equivalences", "same.txt", "-o", "old.json").err
    Path("same.txt").unlink()
    assert run("score", *files, "--baseline", "old.json", "-o", "new.json").code == run("verify", "old.json").code == 0
    assert saved_wer("new.json")["errors"] == 0
    assert run("init", "proof", "--from", "new.json").code == 0
    report = mtp.build_report("proof/manifest.json")
    assert (report["metrics"]["wer"], report["verified"]) == (0, True)
    assert any("forgive 2 word errors" in caveat["message"] for caveat in report["caveats"])


def test_equivalences_that_forgive_much_are_a_lenient_setting(run):
    Path("ref.stm").write_text(f"m 1 Ann 0 9 {'we said yes to that ' * 6}\n")
    Path("hyp.stm").write_text(f"m 1 Ann 0 9 {'we said no to that ' * 6}\n")
    Path("same.txt").write_text("yes = no\n")
    run("score", "ref.stm", "hyp.stm", "--equivalences", "same.txt", "-o", "result.json")
    run("init", "proof", "--from", "result.json")
    assert "lenient-setting" in [finding.rule for finding in mtp.validate("proof/manifest.json").warnings]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("\u0915\u094d\u200d\u0937", "\u0915\u094d\u0937", True),
        ("\u0c95\u0ccd\u200c\u0cb7", "\u0c95\u0ccd\u0cb7", True),
        ("\u0d05\u0d35\u0d28\u0d4d\u200d", "\u0d05\u0d35\u0d7b", True),
        ("\u0d0e\u0d28\u0d4d\u200d\u0d31\u0d46", "\u0d0e\u0d28\u0d4d\u0d31\u0d46", True),
        ("\u09b8\u09a4\u09cd\u200d", "\u09b8\u09ce", True),
        ("\u0930\u094d\u200d\u092f", "\u0930\u093c\u094d\u092f", True),
        ("\u0d05\u0d35\u0d28\u0d4d", "\u0d05\u0d35\u0d7b", False),  # `to him` and `he`
        ("\u0645\u06cc\u200c\u0631", "\u0645\u06cc\u0631", False),
    ],
)
def test_indic_joiners_and_old_letters(one, other, is_same):
    assert (basic(one) == basic(other)) == is_same


@needs_shared
def test_the_default_ranks_real_vendors_rightly():
    folder = SHARED / "data/transcripts/earnings21-timed"
    reference = mtp.read_transcript(folder / "ref.ctm")
    names = "speechmatics", "google", "amazon"
    systems = [mtp.score(reference, folder / f"hyp-{name}.ctm", metrics=["wer"]) for name in names]
    assert [round(100 * scores["wer"].rate, 2) for scores in systems] == [12.28, 13.45, 13.82]
    assert [finding for scores in systems for finding in scores.findings] == []
