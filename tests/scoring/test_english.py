"""The `english` normaliser forgives style, and never a wrong sign, amount or unit."""

import functools
import itertools
import random

import pytest

import mtp_core as mtp
from mtp_core.metrics.english_style.amounts import english_words
from mtp_core.metrics.english_style.respelling import respell
from mtp_core.metrics.normalizers import english
from mtp_core.metrics.tokens import Tokenizer
from mtp_core.metrics.words import word_errors

# Each line has spellings of one thing. Lines of AMOUNTS all differ from each other.
AMOUNTS = """
8 | eight | 8.0
-8 | minus eight | negative 8 | −8 | –8 | (-8)
+8 | plus eight
±8 | plus or minus eight
8th | eighth
8% | eight percent | 8 per cent | 8 %
-8% | minus eight percent
eight percentage points | 8 percentage points
8 bps | eight basis points
$8 | eight dollars | 8 dollars | USD 8 | 8 USD | $8.00 | 8$ | $ 8 | US$8 | eight U.S. dollars
-$8 | $-8 | minus eight dollars | negative $8 | $(8)
€8 | eight euros | EUR 8 | 8 €
£8 | GBP 8
¥8 | eight yen
8 lb | 8 lbs
8¢ | eight cents
8 kg | eight kilograms | 8kg | eight kilogrammes | 8-kilogram
8 g | eight grams
8 mg | eight milligrams
8 mcg | eight micrograms | 8 µg
8 mm | eight millimetres | 8mm
8 km | eight kilometres
8 km/h | eight kilometers per hour
8 mph | eight miles per hour
8 MB | eight megabytes
8 Mb | eight megabits
8 MW | eight megawatts
8 mW | eight milliwatts
8 tons | eight tons
8 tonnes | eight tonnes
8°C | eight degrees Celsius | 8 degrees C | 8 ℃
8°F | eight degrees Fahrenheit
-8°C | minus eight degrees Celsius
8' | eight feet | 8 ft
8" | eight inches | 8″
8x | eight times
8 seconds | eight seconds | 8 secs
8 ms | eight milliseconds
1 | one
1% | one percent | a percent
$1 | one dollar | a dollar
0 | zero
0.5 | .5 | point five | zero point five | nought point five | 0.50
0.05 | point oh five | zero point zero five
5 | five
2.5 | two point five | two and a half | 2½ | 2 1/2 | 2.50
25 | twenty five | twenty-five | Twenty-Five
20, 5 | twenty, five
2 5 | two five
25th | twenty-fifth
2.25 | two point two five | two point twenty five | two and a quarter
3/4 | three quarters | ¾
34 | thirty four
15 | fifteen
50 | fifty
50s | fifties | 50's
100 | one hundred | a hundred
101 | a hundred and one | one hundred one
101st | one hundred and first
102 | one hundred and two
10²
1,200 | 1200 | twelve hundred | one thousand two hundred | one thousand, two hundred
1.2 | one point two
1,005 | one thousand and five
100,000 | a hundred thousand | 1,00,000
250,000 | a quarter of a million
500,000 | half a million | 0.5 million
1,500,000 | 1.5 million | one and a half million | a million and a half | one million five hundred thousand
1.5 billion | 1,500 million | 1.5bn
$1.5M | $1.5 million | 1.5 million dollars | $1,500,000 | $1.5m | $1.5 million dollars
$1.5B | one point five billion dollars
$50k | fifty thousand dollars | 50k dollars
$5.50 | five dollars and fifty cents | five dollars fifty cents | $5.5
$5.05 | five dollars and five cents
$550 | five hundred and fifty dollars
$0.50 | zero point five dollars
€0.50
£0.50 | fifty pence
100 and 200 | one hundred and two hundred
2,000, 3,000 | two thousand, three thousand
1984 | nineteen eighty-four
2005 | two thousand and five | twenty oh five
2020 | twenty twenty | two thousand twenty
1990s | nineteen nineties
3:30 | 03:30
330 | three hundred thirty
5-10 | 5–10 | five to ten
510 | five hundred and ten
5, -10 | five, minus ten
1e-5
1e5
1.2.3 | one point two point three
1.23 | one point two three
007
7 | seven
12345678901234567890123456789012
12345678901234567890123456789013
"""
STYLES = """
short-term | short term | shortterm
health care | healthcare | health-care
e-mail | email | e mail
state-of-the-art | state of the art
someone | some one
no one | no-one | noone
first-hand | firsthand
U.S. | US | u s
A.I. | AI | a i
3 p.m. | three pm | 3PM | 3 p m
3:30 | three thirty
3:05 | three oh five
3:00 | three o'clock
1,000.5 | one thousand point five
Q3 | Q three | q 3
COVID-19 | covid nineteen | COVID19
10-K | ten K | 10K
5k | five thousand
room 405 | room four oh five
555-1234 | five five five one two three four
January 5th | January 5 | january fifth
a 30-second clip | a thirty-second clip | a thirty second clip
2020 first quarter | twenty twenty first quarter
20, 30% | twenty thirty percent
5% to 10% | five to ten percent
$5 million to $10 million | five to ten million dollars
$5 million to $10 million | $5-10 million
$5/month | five dollars per month
24/7 | twenty four seven
#1 | number one
$0.50 | fifty cents
$5.50 | five dollars fifty
£5 | five pounds
5 lbs | five pounds
5 gb | five gigabytes
a $100 million deal | a hundred million dollar deal
at this point 5 left | at this point five left
"we need 5" | we need five
R&D | R and D
don't | do not | dont | don’t | do n't
can't | cannot | can not
won't | will not
shouldn't've | should not have
it's late | it is late
it's late | its late
it's changed | it has changed
she'd left | she had left
she'd go | she would go
Mina's here | Mina is here
the team's plan | the teams plan
let's | let us
we're gonna | we are going to
kinda | kind of
'cause | because
OK | okay | O.K.
alright | all right
Mr. Li | mister Li
Dr. Li | doctor Li
colour | color
organise | organize
archaeology | archeology
the centre's | the center's
café | cafe
well | um, well | well, uh | er well | mm-hmm well | uh-huh, well
well | [laughs] well | <inaudible> well | (background noise) well
25 | twenty, um, five | twenty uh five
"""
MISTAKES = """
root cause | root because
can | can't
it is | it has
we're | were
we'll | well
not able | notable
a typical | atypical
now here | no where
the ER | the
ship (about 5 million) | ship
ship [next week] | ship
x < 5 | x > 5
1 50 | 150
20 20 | 2020 2020
one two | twelve
four teen | fourteen
ten twenty | 1,020
one fifty dollars | $150
5M | 5 meters
$5 | 5 bucks
C$5 | $5
5,000 to 10 million | five to ten million
$5 to $10 | €5 to $10
fifty cents | fifty
the one | the
"""


def rows(table):
    return [[text.strip() for text in line.split("|")] for line in table.strip().splitlines()]


def texts(words):
    return [word.text for word in words]


def errors(reference, hypothesis, sentence="we said {} today"):
    sides = Tokenizer("english", "word").both(sentence.format(reference), sentence.format(hypothesis))
    return word_errors(*sides).errors


@pytest.mark.parametrize("sentence", ["{}", "we said {} today", "Yes, {}."])
def test_style_is_forgiven_in_both_directions(sentence):
    pairs = [pair for row in rows(AMOUNTS) + rows(STYLES) for pair in itertools.permutations(row, 2)]
    assert [pair for pair in pairs if errors(*pair, sentence)] == []


def test_no_amount_passes_for_another():
    amounts = itertools.permutations(rows(AMOUNTS), 2)
    pairs = [pair for one, other in amounts for pair in itertools.product(one, other)]
    words = functools.cache(english_words)
    passing = [
        pair
        for pair in pairs
        if texts(words(pair[0]).words) == texts(respell(words(pair[0]).words, words(pair[1])).words)
    ]
    assert passing == []


def test_other_words_are_errors_in_both_directions():
    pairs = [pair for row in rows(MISTAKES) for pair in itertools.permutations(row, 2)]
    assert [pair for pair in pairs if not errors(*pair)] == []


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [("one percent", "one"), ("minus eight", "8"), ("five dollars", "€5"), ("two million dollars", "$2 billion")],
)
def test_a_wrong_amount_is_one_error(reference, hypothesis):
    assert errors(reference, hypothesis) == 1


def test_numbers_that_another_library_spells_are_read_back():
    spell = pytest.importorskip("inflect").engine().number_to_words
    generator = random.Random(16)
    for number in [*range(130), *(generator.randrange(10 ** generator.randint(3, 14)) for _ in range(500))]:
        assert english(spell(number)) == english(spell(number, andword="").replace(",", "")) == str(number)
        assert english(f"minus {spell(f'{number}.07')} percent") == f"-{number}.07%"


def test_any_run_of_number_words_is_read_and_equals_itself():
    generator = random.Random(16)
    words = [word for row in rows(AMOUNTS) + rows(STYLES) for text in row for word in text.split()]
    words += [*"-.,$%/'\n", "9" * 5000, "٣", "中文", "ß", "'s"]
    for _ in range(2000):
        text = generator.choice([" ", " ", ""]).join(generator.choices(words, k=6))
        assert errors(text, text, "{}") == 0


def segments(*rows):
    keys = "speaker", "start_time", "end_time", "words"
    return [{"session_id": "call", **dict(zip(keys, row, strict=True))} for row in rows]


def timed_words(speaker, start, text):
    return [(speaker, start + n, start + n + 1, word) for n, word in enumerate(text.split())]


@pytest.mark.parametrize("metric", ["wer", "cer", "sa_wer", "cpwer", "tcpwer", "orcwer", "tcorcwer", "wder"])
def test_every_word_metric_reads_amounts_and_compounds_across_timed_words(metric):
    reference = segments(("A", 0, 7, "Healthcare costs $25."), ("B", 20, 26, "It's risen 2.5%."))
    said = timed_words("A", 0, "um health care costs twenty five dollars")
    hypothesis = segments(*said, *timed_words("B", 20, "it has risen 2 .5 percent"))
    assert mtp.score(reference, hypothesis, metrics=[metric], normalize="english")[metric].errors == 0


def test_a_speaker_is_followed_through_simultaneous_speech():
    reference = segments(("A", 0, 6, "healthcare costs $25"), ("B", 0.5, 6, "we have 3 follow ups"))
    hypothesis = segments(
        *timed_words("x", 0, "health care costs twenty five dollars"), *timed_words("y", 0.5, "we have three followups")
    )
    scores = mtp.score(reference, hypothesis, metrics=["cpwer", "tcpwer"], normalize="english")
    assert [(scores[name].errors, scores[name].total) for name in scores] == [(0, 8), (0, 8)]


def test_a_word_keeps_its_time():
    reference = segments(("A", 0, 1, "twenty five"), ("A", 60, 61, "healthcare"))
    hypothesis = segments(("A", 0, 1, "25 health care"))
    scores = mtp.score(reference, hypothesis, metrics=["cpwer", "tcpwer"], normalize="english")
    assert (scores["cpwer"].errors, scores["tcpwer"].errors) == (0, 2)


def test_the_reference_has_the_same_words_for_every_hypothesis():
    tokenizer = Tokenizer("english", "word")
    for hypothesis in "healthcare", "health care", "":
        assert tokenizer.both("health care", hypothesis)[0] == ["health", "care"]


def test_a_change_of_meaning_is_no_style():
    different = """
    5 m | 5 million
    5b | five billion
    uh-huh | uh-uh
    mm-hmm | mm-mm
    in sufficient | insufficient
    in correct | incorrect
    worth less | worthless
    now here | nowhere
    the rapist | therapist
    re-sign | resign
    """
    assert [row for row in rows(different) if not (errors(*row) and errors(*reversed(row)))] == []
    same = """
    $5m | five million dollars
    5 m | five meters
    nuh-uh | uh-uh
    uh-uh-uh so | so
    in to | into
    in-house | inhouse
    so [inaudible 00:00:05] | so
    so (upbeat music) [SPEAKER_TURN] | so
    """
    assert [row for row in rows(same) if errors(*row) or errors(*reversed(row))] == []
