"""Whether a text states something, or only names it.

Whatever its place or label would leave out of the count is asked this first. In doubt a text states something: a title
that is scored costs one row, and a claim that is not scored costs the meaning of every rate.
"""

import re

import regex

from mtp_core.notes import vocabulary as known
from mtp_core.notes.lines import URL, ends_sentence
from mtp_core.notes.terms import UNSPACED


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = known.TASK_VERBS | _words("""
    analyse analyze arrange assign build buy cancel clarify collect compile complete conduct contact coordinate define
    deliver deploy develop discuss distribute ensure evaluate explore finalise finalize find finish gather identify
    implement inform install investigate invite keep notify order organise organize ping provide publish put
    remind remove repair replace request reschedule revise upload verify
""")
"""What opens a task in the imperative, where a capital does not make a name."""

_NEVER_NOUNS = _words("""
    accept acquire adopt agree allow announce appoint approve become begin choose close confirm decide deny exceed
    expand fail get give go grow join lose postpone prefer propose quit refuse reject remain resign retire say sell
    shut want
""")
_VERBS_OF_NEWS = _words("""
    back ban beat block break cost cut delay double drop end fall fire freeze halve hire hit increase launch lay lead
    leave merge miss move open pass pause pay pick raise reduce relocate rise ship sign slip start stay stop sue take
    use win
""")
_ANY_VERBS = VERBS | _NEVER_NOUNS | _VERBS_OF_NEWS
_FINITE = _words("""
    is are was were has have had does did must shall should would could cannot isn't aren't wasn't weren't won't can't
    hasn't haven't doesn't don't didn't
    became began bought broke brought built chose chosen fell found froze frozen gave given gone got grew held kept laid
    left lost made met paid put quit ran rose said sent set shut sold spent taken told took went withdrew won wrote
    agreed freed
    arose beaten begun blew blown broken came caught dealt drew driven drove fallen felt fled flew forbade forgot
    forgotten fought grown heard hid knew lent meant overran oversaw overspent overtook rebuilt rewritten rewrote risen
    sank shrank shrunk slid sought spoke stole stolen stood struck stuck sunk taught thought threw thrown tore torn
    understood undertook upheld withdrawn withheld written
""")
_SAME_IN_THE_PAST = _words("cut hit hurt split")
"""`Price cut` names a topic, and `Price cut in half` reports one."""
_PREPOSITIONS = _words("""
    above across after against along among around before below beside between beyond despite during inside near outside
    past per round since through throughout toward until upon via within without
""")
_SUBJECT = re.compile(r"(?:he|she|they|we)(?:'\w+)?|(?:i|it|you)'\w+")
_NO_VERBS = _words("""
    advanced automated connected detailed embedded extended hundred integrated limited oriented related shared unified
    united based ahmed alfred jared mildred mohamed mohammed muhammed syed
""")
_DETERMINERS = _words("a an the its their our his her all")
_QUESTION_WORDS = _words("how what when where whether which who why")
_OUTCOMES = _words("up down over under off out behind ahead late dead overdue")
_NAMES_NO_SUBJECT = known.FUNCTION_WORDS | _words("""
    absent action actions additional agenda agreed apologies attended attendees below challenges changes concerns
    covered decided decision decisions declined discussed discussion excused following follows group highlights
    identified ideas include included includes invited issues items joined key learned learnt lessons made main meeting
    mentioned needed needs next notes open options participants points present questions raised required reviewed risks
    late early others steps summary taken takeaways tasks team topics
""")
"""`Topics discussed` and `The team agreed on the following` have a verb, and still say nothing."""

_WORD = re.compile(r"[^\W_]+(?:['-][^\W_]+)*")
_ADDRESS = re.compile(r"(?<!\S)\S*@\S+")
_CLAUSE_END = re.compile(r"[,;:|·•()\[\]]| [-–—] ")
_AMOUNT = re.compile(
    r"(?i)[$€£¥] ?\d|\d ?(?:[%$€£¥]|(?:percent|thousand|million|billion|euro|dollar|pound)s?\b)|\b[mb]illion\b"
    r"|(?<![\w:./-])\d{1,3}(?:,\d{3}){0,3} (?!(?:sec|min|hour|hr|participant|attendee|speaker|highlight|task|item"
    r"|other|guest))"
    r"(?-i:[a-z]{3,}s)\b"
)
_UNSPACED = regex.compile(f"[{UNSPACED}]")
_SHORTEST_SENTENCE = 2
_LONGEST_NAME = 6
"""In words without a capital. This needs no English, so it serves for other languages too."""


def is_statement(text: str) -> bool:
    """`Budget approved` is one, and `Budget approval` is none."""
    text = _ADDRESS.sub("", URL.sub("", text)).replace("’", "'").strip()
    words = _WORD.findall(text)
    if _NAMES_NO_SUBJECT.issuperset(word.lower() for word in words if not word.isdigit()) and not _AMOUNT.search(text):
        return False
    clauses = [_WORD.findall(clause) for clause in _CLAUSE_END.split(text)]
    if max(map(_length, clauses)) > _LONGEST_NAME or _AMOUNT.search(text):
        return True
    if words[0].lower() in _QUESTION_WORDS - {"why"} or text.endswith("?"):
        return False
    is_sentence = ends_sentence(text) and len(words) > _SHORTEST_SENTENCE and any(map(_length, clauses))
    return is_sentence or text.endswith("。") or any(map(_has_predicate, clauses))


def is_order(text: str) -> bool:
    """`Close the Paris office` names an item of an agenda, but states a task or a decision."""
    first, *others = _WORD.findall(text) or [""]
    return first.lower() in _ANY_VERBS and any(word.islower() and word != "and" for word in others)


def _length(clause: list[str]) -> int:
    plain = [word for word in clause if word[0].isalpha() and not word[0].isupper() and word != "and"]
    return sum(2 * len(_UNSPACED.findall(word)) // 3 or 1 for word in plain)


def _has_predicate(clause: list[str]) -> bool:
    words = [word.lower() for word in clause]
    if len(words) < 2 or _NAMES_NO_SUBJECT.issuperset(words):
        return False
    if _SUBJECT.fullmatch(words[0]):
        return True
    if words[0] == "no" or "not" in words[1:] or (words[0].endswith("ed") and words[1] in _DETERMINERS):
        return True
    return any(_is_predicate(*trio) for trio in zip(words, words[1:], [*words[2:], ""], strict=False))


def _is_predicate(before: str, word: str, after: str) -> bool:
    if word in ("will", "may", "can", "to"):  # Three are names too.
        return after == "be" or after in _ANY_VERBS
    if before in _DETERMINERS or before in ("and", "of", "for", "on", "in", "with", "to"):
        return word in _FINITE and word in known.FUNCTION_WORDS
    if word in _FINITE or (re.fullmatch(r"[a-z]{2,}[a-df-z]ed", word) and word not in _NO_VERBS):
        return True
    stems = {word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"}
    if stems & _NEVER_NOUNS or (word in _OUTCOMES and before not in ("follow", "wrap", "catch", "kick", "set", "sign")):
        return True
    if word in ("by", "until") and (after in known.DAYS or after in known.MONTHS):
        return True
    if word in _SAME_IN_THE_PAST and after in ("by", "from", "in", "into", "to"):
        return True
    if after in _DETERMINERS - {"a", "all"} and _may_be_a_verb(word) and before not in known.FUNCTION_WORDS:
        return True  # No list has every verb, but little else stands between a subject and `the`.
    if before.endswith("s") and before not in known.FUNCTION_WORDS and word in _VERBS_OF_NEWS:
        return bool(after)
    # A plural noun ends a title or a part of it, as in `Project Updates and Plans`. A verb has an object.
    is_verb = stems & _ANY_VERBS and not before.endswith("s")
    has_object = after in _DETERMINERS or (after and after not in known.FUNCTION_WORDS) or after in ("to", "by")
    return bool(word.endswith("s") and (after in _DETERMINERS or (has_object and is_verb)))


def _may_be_a_verb(word: str) -> bool:
    return word.isalpha() and not (word in known.FUNCTION_WORDS or word in _PREPOSITIONS or word.endswith("ing"))
