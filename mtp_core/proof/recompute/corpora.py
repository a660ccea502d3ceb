"""From a manifest's transcripts to a corpus: pairs files, speaker maps by recording, and stressors."""

from collections.abc import Mapping
from dataclasses import replace

from mtp_core.base.errors import DataError
from mtp_core.base.json_values import JsonPath
from mtp_core.base.wording import listing, quote, suggestion
from mtp_core.proof.recompute.evidence import EvidenceReader, Unusable
from mtp_core.proof.recompute.places import SECTION, SPEECH
from mtp_core.results.conditions import condition_tags, value_of
from mtp_core.scoring.corpus import Corpus
from mtp_core.scoring.pair import Pair
from mtp_core.scoring.pairs_file import read_pairs
from mtp_core.scoring.planning import ScoringPlan
from mtp_core.scoring.runs import Source, saved_run, source_again
from mtp_core.transcripts.transcript import Transcript
from mtp_models.dicts.score_result import InputFile

_REPLACED_BY_PAIRS = ("reference", "hypothesis", "offset_s", "speaker_map")


def pairs_corpus(evidence: EvidenceReader, scoring: ScoringPlan, source: JsonPath, key: object) -> Corpus:
    """The corpus of the `system` that the source at that place names. It is read once for each `key`."""
    for member in _REPLACED_BY_PAIRS:
        if member in evidence.settings(*source):
            evidence.refuse((*source, member), f"`{member}` has no effect beside `pairs`; give it in the pairs file")
            raise Unusable
    file, encoding = evidence.path(*SPEECH, "pairs"), evidence.encoding_of("speech")
    rows = read_pairs(file, encoding, within=evidence.folder)
    for path in dict.fromkeys(path for row in rows for path in row.files):
        evidence.admit(path, (*SPEECH, "pairs"))
    system = choose_system(evidence, (*source, "system"), list(dict.fromkeys(row.system for row in rows)))
    corpora = scoring.corpora_of_pairs(file, lenient=False, encoding=encoding, systems=[system])
    return evidence.remembered(("corpus", key), lambda: next(corpora))


def choose_system(evidence: EvidenceReader, place: JsonPath, systems: list[str], default: str | None = None) -> str:
    """The system that is named at the place. A file with one system needs no name."""
    name: str | None = evidence.settings(*place) or default
    if name is None and len(systems) == 1:
        return systems[0]
    if name is None or name not in systems:
        evidence.refuse(place, f"`system` must be {listing(systems, 'or')}")
        raise Unusable
    return name


def with_speaker_maps(
    scoring: ScoringPlan,
    reference: Transcript,
    hypothesis: Transcript,
    offset_s: float | None = None,
    speaker_map: Mapping[str, str | Mapping[str, str]] | None = None,
) -> Corpus:
    """A name in the map holds for every recording. A map inside it holds for the recording that is its key."""
    shared, by_recording = {}, {}
    for key, entry in (speaker_map or {}).items():
        if isinstance(entry, str):
            shared[key] = entry
        else:
            by_recording[key] = entry
    corpus = scoring.corpus_of_transcripts(reference, hypothesis, offset_s=offset_s, speaker_map=shared)
    recordings = [pair.recording for pair in corpus.pairs]
    for id_ in by_recording:
        if id_ not in recordings:
            raise DataError(f"`speaker_map` names {quote(id_)}, which is no recording; {_advice(id_, recordings)}")
    pairs = []
    for pair in corpus.pairs:
        names = dict(pair.hypothesis.names)
        names.update(by_recording.get(pair.recording, {}).items())
        pairs.append(replace(pair, hypothesis=replace(pair.hypothesis, names=names)))
    return replace(corpus, pairs=pairs)


def with_stressors(evidence: EvidenceReader, corpus: Corpus) -> Corpus:
    """The corpus, with a tag for each stressor and no other."""
    stressors = evidence.settings(SECTION, "stressors")
    if stressors is None:
        stressors = _conditions_of(corpus)
    known = {name for pair in corpus.pairs for name in _names_of(pair)}
    for stressor, members in stressors.items():
        for index, member in enumerate(members):
            if member not in known:
                message = f"no recording has the id or the tag {quote(member)}; {_advice(member, sorted(known))}"
                evidence.refuse((SECTION, "stressors", stressor, index), message)
    pairs = []
    for pair in corpus.pairs:
        names = _names_of(pair)
        tags = [f"stressor={stressor}" for stressor, members in stressors.items() if not names.isdisjoint(members)]
        pairs.append(replace(pair, tags=tuple(tags)))
    return replace(corpus, pairs=pairs)


def _conditions_of(corpus: Corpus) -> dict[str, list[str]]:
    """A condition is named by its value, unless two columns have that value."""
    tags = condition_tags(sorted({tag for pair in corpus.pairs for tag in pair.tags}))
    if len(set(map(value_of, tags))) < len(tags):
        return {tag: [tag] for tag in tags}
    return {value_of(tag): [tag] for tag in tags}


def _names_of(pair: Pair) -> set[str]:
    return {pair.recording, *pair.tags, *map(value_of, pair.tags)}


def _advice(name: str, known: list[str]) -> str:
    return suggestion(name, known, otherwise=f"there are {listing(known[:10])}")


def system_at(
    evidence: EvidenceReader, hypothesis: JsonPath, source: JsonPath, format: str | None, *, lenient: bool = False
) -> Source:
    """The transcripts that are named at `hypothesis`. If that is a run, `source` names their system."""
    path, name = evidence.path(*hypothesis, may_be_folder=True), ""
    if run := evidence.once(saved_run, path):
        name = choose_system(evidence, (*source, "system"), list(run.attempts), None)
    file: InputFile = {
        "path": str(path),
        "format": format,
        "lenient": lenient,
        "encoding": evidence.encoding_of("speech"),
    }
    return evidence.once(source_again, file, name)
