"""When the `lexical` checker is sure."""

import pytest

import mtp_core as mtp


def verdict(said, claim):
    (item,) = mtp.score_notes({"summary_claims": [claim]}, said.encode(), checker="lexical")["items"]
    return item["verdict"], item["certainty"]


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("Mina: We are not going to ship on Friday.", "We will ship on Friday."),
        ("Mina: The supplier signed the contract.", "The supplier has not signed the contract."),
        ("Mina: The licence costs four thousand dollars a month.", "The licence costs $5,000 a month."),
        ("Mina: The licence costs twelve fifty.", "The licence costs 13.50."),
        ("Mina: The licence costs twelve.", "The licence costs 12.50."),
        ("Mina: The licence costs fifteen.", "The licence costs 1.5."),
        ("Mina: The demo starts at three pm.", "The demo starts at 16:00."),
        ("Mina: Revenue grew by twelve percent.", "Revenue grew by about 20 percent."),
        ("Mina: Revenue grew by nineteen percent.", "Revenue grew by 20 percent."),
        ("Mina: The launch is on the twelfth of March.", "The launch is on March 15."),
        ("Mina: We ship the beta on Friday.", "We ship the beta on Monday."),
        ("Mina: We open the new office in Leeds.", "We open the new office in Bristol."),
        ("Mina: Priya will send the budget.", "Omar will send the budget."),
        ("Mina: I will send the budget.\nOmar: Good.", "Omar will send the budget."),
    ],
)
def test_a_plain_change_is_surely_wrong(said, claim):
    assert verdict(said, claim) == ("unsupported", "sure")


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("Mina: Revenue grew in the spring quarter.", "Sales grew in the spring quarter."),
        ("Mina: Hello.\nOmar: Use an L_C_D_ display, a B display.", "Mina agreed to use an LCD display."),
        ("Mina: The price is 25 euros, which is a guess in pounds.", "The price is 17 pounds."),
        ("Mina: The licence costs twelve fifty.", "The licence costs 12.50."),
        ("Mina: The licence costs twelve euros fifty.", "The licence costs €12.5."),
        ("Mina: The licence costs two fifty.", "The licence costs 250."),
        ("Mina: The demo starts at nine thirty on Monday.", "The demo starts at 9:30 on Monday."),
        ("Mina: The demo starts at nine oh five.", "The demo starts at 9:05."),
        ("Mina: The demo starts at three pm.", "The demo starts at 15:00."),
        ("Mina: The demo starts at three thirty.", "The demo starts at 15:30."),
        ("Mina: The demo starts at 15:30.", "The demo starts at 3:30."),
        ("Mina: Revenue grew by 19.8 percent.", "Revenue grew by about 20%."),
        ("Mina: We bought thirty - six disks.", "We bought 36 disks."),
        ("Mina: The break lasts half an hour, until 3.", "The break lasts 30 minutes."),
        ("Mina: Many patients lack a family doctor.", "Many patients have no family doctor."),
        ("Mina: Why don't we send the feedback by mail.", "We send the feedback by mail."),
        ("Mina: I like the metal case.\nOmar: Me too.", "Omar said that he likes the metal case."),
        ("Project Manager: Hello.\nOmar: Sarah will send the budget.", "The Project Manager will send the budget."),
    ],
)
def test_what_may_be_true_is_not_surely_wrong(said, claim):
    assert verdict(said, claim) != ("unsupported", "sure")


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("Mina: It depends if we want to undercut the price.\nOmar: Yeah.", "Undercut the price."),
        ("Mina: I wonder about closing the Paris office.", "Close the Paris office."),
        ("Mina: Do we close the Paris office?\nOmar: Okay, next item.", "Close the Paris office."),
        ("Mina: We close the Paris office.\nOmar: No.", "Close the Paris office."),
        ("Mina: Our rival's old board planned last year to close the office.", "Close the office."),
        ("Mina: The price moves from 5 to 10.", "The price moves from 10 to 5."),
        ("Tom: We must update the help page.\nMarcus: I will do it.", "Tom will update the help page."),
        ("Mina pays Omar.", "Omar pays Mina."),
        ("We agreed to delay the launch. Then we send the budget.", "We agreed to delay the budget."),
        ("Mina: I will send the budget.\nOmar: I'll book the venue.", "Mina will book the budget."),
        ("The big data migration project takes three weeks.", "The big data migration project takes three months."),
    ],
)
def test_words_that_were_said_and_not_meant_are_not_surely_true(said, claim):
    assert verdict(said, claim) != ("supported", "sure")


@pytest.mark.parametrize(
    ("said", "claim"),
    [
        ("Mina: We move the launch to the twelfth of March.", "Move the launch to March 12."),
        ("Mina: The launch is in March.\nOmar: I will announce the launch on Friday.", "The launch is in March."),
    ],
)
def test_a_quote_is_sure_with_its_date_in_another_order_or_a_later_weekday(said, claim):
    assert verdict(said, claim) == ("supported", "sure")


def test_a_row_in_other_words_may_say_what_another_section_of_the_reference_has():
    notes, reference = {"summary_claims": ["They reconvene shortly."]}, {"decisions": ["The next meeting is at noon."]}
    result = mtp.score_notes(notes, b"Mina: The next meeting is at noon.", reference=reference, checker="lexical")
    assert (result["items"][1]["verdict"], result["items"][1]["certainty"]) == ("omitted", "unclear")


@pytest.mark.parametrize(
    ("said", "true", "false"),
    [
        ("Mina: I'll send the revised budget.", "Mina will send the revised budget.", "Mina sent the revised budget."),
        ("Omar: We will ask finance tomorrow.", "We will ask finance tomorrow.", "We asked finance."),
        ("Omar: We move it to the twelfth of March.", "We move it to 12 March.", "We move it from the 12th of March."),
        ("Ann: Revenue went up by 12 percent.", "Revenue went up by 12%.", "Revenue went up to 12 percent."),
    ],
)
def test_the_same_stems_may_say_something_else(said, true, false):
    assert verdict(said, true) == ("supported", "sure")
    assert verdict(said, false) != ("supported", "sure")
