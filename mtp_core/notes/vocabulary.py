"""The closed lists of words that the lexical rules know. They are English, save for some negations and dates."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _pairs(text: str) -> dict[str, str]:
    return {
        word: meaning for entry in text.split() for meaning, words in [entry.split("=")] for word in words.split(",")
    }


FUNCTION_WORDS = _words("""
    a about also am an and any are as at be because been being both but by can could did do does doing done each for
    from had has have having he her here him his how however i if in into is it its itself just let may me might must
    my of on onto or our please quite really shall she should so some someone still such than that the their them then
    there therefore these they this those though thus to too us very was we were what when where whether which while
    who whom whose why will with would yet you your um uh er ah oh mm hmm like okay ok yeah well le la les un une de
    du des et est el los las y en der die das und ist
""")
REPORTING = _words("""
    accord add agree announce argue ask believe claim comment confirm explain express feel indicate insist mention
    note point propose recommend remark reply report respond say state suggest tell think wonder worry
""")
LIGHT = REPORTING | _words("""
    actually already bring come conclude currently decide decision discuss discussion due everyone get give go group
    include keep know look make meeting member need new other out participant plan possible put regard responsible see
    seem take talk team thing up use want way
""")
"""Words that a writer adds or swaps without changing the claim."""

FILLERS = _words("per via upon etc whilst amongst regarding concerning")
"""Words that count in a score, but whose absence tells a reader nothing."""

NEGATIONS = _words("""
    not no never none nobody nothing neither nor without unable against refuse refused refuses declined nicht kein
    keine keinen nie pas jamais não nunca niet geen inte ikke не нет ни никогда لا لن لم नहीं 안 못
""")
HEDGES = _words("maybe might perhaps possibly probably if unless whether consider considering could")
TENTATIVE = HEDGES | _words("""
    can depend depends doubt dunno guess hope idea imagine know may option prefer propose recommend say should suggest
    suppose sure think thinking thought wanna want why wish wonder wondered wondering would
""")
"""With one of these, a sentence may be no statement: `I don't know about`, `say we`, `why don't we`."""
TAKING_BACK = re.compile(
    r"(?i)\b(?:scratch|scrap|forget (?:that|it|about)|take (?:that|it) back|never mind|second thoughts?|correction"
    r"|change of plans?|chang\w+ (?:my|our) minds?|no longer|instead(?! of)|(?:is|called) off|cancel\w*|postpone\w*)\b"
)
FIRST_PERSON = _words("i me my")
ASSENT = _words("yes yeah yep sure ok okay agreed right certainly absolutely definitely good fine will")
DISSENT = _words("no nope not never")
VAGUE_NUMBERS = _words("one first second zero")
"""`The one we saw` counts nothing."""
APPROXIMATIONS = _words("about almost approx approximately around circa nearly over roughly some under")
CURRENCIES = _words("$ € £ ¥ dollar dollars euro euros pound pounds")

CONTRACTIONS = {"won't": "will not", "can't": "can not", "cannot": "can not", "shan't": "shall not", "ain't": "is not"}
CONTRACTIONS |= {
    f"{verb}nt": f"{verb} not" for verb in "do does did is are was were has have should could would".split()
}
SYMBOLS = {"%": "percent", "$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "<": "less", ">": "more"}
PHRASES = {
    "instead of": "but not",
    "rather than": "but not",
    "failed to": "not",
    "fails to": "not",
    "not forget to": "",
    "not only": "",
}
BASE_FORMS = _pairs("""
    begin=began,begun break=broke,broken bring=brought build=built buy=bought choose=chose,chosen come=came
    fall=fell,fallen feel=felt find=found get=got,gotten give=gave,given go=went,gone,gonna grow=grew,grown hear=heard
    hold=held keep=kept know=knew,known lead=led lose=lost make=made mean=meant meet=met pay=paid rise=rose,risen
    run=ran say=said see=saw,seen sell=sold send=sent speak=spoke,spoken spend=spent take=took,taken tell=told
    think=thought understand=understood want=wanna win=won write=wrote,written person=people child=children
    decide=decision,decisions dollar=usd euro=eur delay=postpone,postponed,postponing,postpones
""")
DAYS = _pairs("""
    monday=monday,mondays,mon,周一,星期一 tuesday=tuesday,tuesdays,tue,tues,周二,星期二
    wednesday=wednesday,wednesdays,周三,星期三 thursday=thursday,thursdays,thu,thurs,周四,星期四
    friday=friday,fridays,fri,周五,星期五 saturday=saturday,saturdays,周六,星期六 sunday=sunday,sundays,周日,星期天
    today=today,tonight,今天 tomorrow=tomorrow,明天 yesterday=yesterday,昨天
""")
WEEKDAYS = list(dict.fromkeys(DAYS.values()))[:7]
MONTHS = _pairs("""
    january=january,jan february=february,feb march=march,mar april=april,apr may=may june=june,jun july=july,jul
    august=august,aug september=september,sep,sept october=october,oct november=november,nov december=december,dec
""")
ALSO_ORDINARY_WORDS = _words("may march mar jan")
OPPOSITES = [
    (_words(left), _words(right))
    for entry in """
        approve accept adopt / reject deny veto; increase rise raise grow up higher / decrease fall reduce drop cut
        down lower; more / less fewer; most maximum / least minimum; before earlier early / after later late; above
        over / below under; start begin open resume / stop end close cancel pause; add include keep / remove exclude
        drop delete; hire / fire; buy / sell; win gain profit / lose loss; pass succeed success / fail failure;
        enable / disable; agree support / disagree oppose; easy simple / hard difficult complex; cheap / expensive;
        high / low; large big / small; long / short; fast quick / slow; good better best / bad worse worst; positive
        / negative; internal / external; public / private; old / young new; possible / impossible; am / pm; ahead /
        behind; next / last previous
    """.split(";")
    for left, right in [entry.split("/")]
]
TASK_VERBS = _words("""
    add agree ask book call check circulate confirm continue create decide draft email explain fix follow forward get
    go listen look make migrate move need plan prepare present reach remember reply report respond review schedule
    send set share speak start submit switch talk try update upgrade work write
""")
"""What opens a task in the imperative, where a capital does not make a name."""
