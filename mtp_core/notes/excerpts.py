"""The words of the transcript that are shown beside a verdict."""

from operator import itemgetter

from mtp_core.notes.evidence import IndexedTranscript
from mtp_core.notes.terms import sentences
from mtp_core.notes.verdicts import Item
from mtp_models.dicts.notes_result import Quote

_MOST_QUOTES = 5
_MOST_EXCERPTS = 3


def quotes(item: Item, evidence: IndexedTranscript) -> list[Quote]:
    """The first spans that the checker went by, whole."""
    if item.verdict == "supported":
        return []
    indexes = [evidence.index_of[id_][0] for id_ in item.evidence[:_MOST_QUOTES] if id_ in evidence.index_of]
    return [_quote(evidence, index, evidence.passages[index].text) for index in indexes]


def excerpts(item: Item, evidence: IndexedTranscript) -> list[Quote]:
    """Only the sentences that bear on the row, in the order of the meeting."""
    if item.verdict == "supported" and item.is_sure:
        return []
    found = item.excerpts
    if found is None:
        found = _sharing_words(item, evidence)
    return [_quote(evidence, index, text) for index, text in sorted(found[:_MOST_EXCERPTS], key=itemgetter(0))]


def _sharing_words(item: Item, evidence: IndexedTranscript) -> list[tuple[int, str]]:
    """The best sentence of each span, best first. One word in common is chance, unless the row has few."""

    def topic(text: str) -> set[str]:
        return {term.key for term in evidence.reader.terms(text) if term.weight >= 0.5 and not term.key.startswith("@")}

    wanted = topic(item.note.text)
    needed = max(min(2, len(wanted) - 1), 1, len(wanted) // 4)
    ranked = []
    for id_ in item.evidence:
        for index in evidence.index_of.get(id_, ()):
            scored = [(len(wanted & topic(part)), part) for part in sentences(evidence.passages[index].text)]
            shared, sentence = max(scored, key=lambda pair: pair[0], default=(0, ""))
            if shared >= needed:
                ranked.append((-shared, index, sentence))
    return [(index, sentence) for _, index, sentence in sorted(ranked)]


def _quote(evidence: IndexedTranscript, index: int, text: str) -> Quote:
    passage = evidence.passages[index]
    return {"id": passage.id, "speaker": passage.speaker, "start_s": evidence.starts_s.get(index), "text": text}
