"""The words that English writes in more than one way."""

from functools import cache

FILLERS = frozenset("ah ahh eh er erm hm hmm hmmm mhm mhmm mm mmhmm mmm uh uhh uhhuh uhm um umm".split())

SOUNDS = (
    r"applause|background|blank_audio|breath\w*|chuckl\w*|clears|cough\w*|crosstalk|disfmarker|gap|inaudible"
    r"|indiscernible|laugh\w*|music|noise|pause|sighs?|silence|throat|unin|unintelligible|unk|unsure|vocalsound"
    r"|speaker_turn|foreign\slanguage"
)
"""What transcribers note in brackets. Any other text in brackets is speech."""
KINDS_OF_SOUND = "audience|crowd|dramatic|gentle|instrumental|light|loud|soft|upbeat"
"""What may stand before a sound, as in `(upbeat music)`."""

SYMBOLS = {
    "%": "percent",
    "‰": "per mille",
    "&": "and",
    "@": "at",
    "+": "plus",
    "−": "minus",
    "±": "plus or minus",
    "=": "equals",
    "×": "times",
    "°": "degrees",
    "¢": "cents",
    "′": "feet",
    "′′": "inches",
}

SHORT_FORMS = {
    "ain't": "aint",
    "alright": "all right",
    "can't": "can not",
    "cannot": "can not",
    "cant": "can not",
    "coulda": "could have",
    "cuz": "because",
    "dunno": "do not know",
    "etc": "et cetera",
    "etcetera": "et cetera",
    "gimme": "give me",
    "gonna": "going to",
    "gotta": "got to",
    "jr": "junior",
    "kinda": "kind of",
    "lemme": "let me",
    "let's": "let us",
    "mr": "mister",
    "mrs": "missus",
    "ok": "okay",
    "outta": "out of",
    "shan't": "shall not",
    "shoulda": "should have",
    "sorta": "sort of",
    "til": "till",
    "vs": "versus",
    "wanna": "want to",
    "won't": "will not",
    "wont": "will not",
    "woulda": "would have",
    "y'all": "you all",
    "'cause": "because",
    "'em": "them",
} | dict.fromkeys(("huh-uh", "nuh-uh", "unh-unh", "mm-mm", "hmm-mm"), "uh-uh")

ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'s": "'s", "'d": "'d"}
"""Of contractions. The last two are ambiguous, so they stay."""

WITHOUT_APOSTROPHE = {
    contraction.replace("'", ""): contraction
    for contraction in """
        aren't couldn't didn't doesn't don't hadn't hasn't haven't isn't mustn't shouldn't wasn't weren't wouldn't
        i'm i've we've you've they've you're they're you'll they'll it'll that'll you'd they'd
        he's she's that's there's here's what's who's
    """.split()
}
"""Some corpora delete apostrophes. These contractions are no other word without one."""

SUBJECTS = frozenset("he she it that there here what who where when why how".split())
"""After these, `'s` is a verb. After other words it may be a possessive."""

AMBIGUOUS = {
    "'s": ("is", "has", "does"),
    "'d": ("would", "had", "did"),
    "co": ("company",),
    "corp": ("corporation",),
    "dr": ("doctor", "drive"),
    "inc": ("incorporated",),
    "lets": ("let us",),
    "ltd": ("limited",),
    "prof": ("professor",),
    "sr": ("senior",),
    "st": ("saint", "street"),
}

AFTER_IN = frozenset(
    """
    board born bound box built coming come comes depth door doors field flight flow flows ground house land
    let line lines patient patients person put puts road roads set side sight sights sofar stead store take to ward
    """.split()
)
"""The words that `in` joins without negating them: `inside`, but not `insufficient`."""

FALSE_COMPOUNDS = frozenset(
    """
    nowhere recollect recount recover recovered recreate recreation redress reform relay release released remark
    repress resent reserve reserved resign resigned resigning resigns resolve resort restrain retreat unionized
    """.split()
)
"""These mean something else in parts, as `now here` and `re-sign` do."""

MONTHS = frozenset("january february march april may june july august september october november december".split())


@cache
def american_spellings() -> dict[str, str]:
    """Whisper's list of British and American spellings, without its mistakes."""
    from whisper_normalizer.english import EnglishSpellingNormalizer

    spellings: dict[str, str] = EnglishSpellingNormalizer().mapping | {
        "archaeology": "archeology",
        "flyer": "flier",
        "pummelled": "pummeled",
        "pummelling": "pummeling",
        "snowploughs": "snowplows",
        "tranquilly": "tranquilly",
        # A tonne is 1,000 kg, and a ton is not.
        "tonne": "tonne",
        "tonnes": "tonnes",
    }
    return spellings
