"""Each wire-level case as a test."""

import re

import pytest
from replay import Mismatch, load_cases, match, run_case

from support import ROOT

CASES = load_cases()


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_each_step_gets_the_reply_that_its_case_gives(case, wire, tables):
    run_case(case, wire, tables)


def test_every_rule_of_the_2011_api_is_named_by_a_test():
    """A case's `about` or a test's docstring names rules by opening with them and a colon."""
    manual = (ROOT / "docs/api-2011.md").read_text()
    rules = set(re.findall(r"^\| ([QB]\d+) \|", manual, re.MULTILINE))
    assert rules == {f"Q{n}" for n in range(1, 21)} | {f"B{n}" for n in range(1, 16)}

    descriptions = [case["about"] for case in CASES]
    descriptions += (ROOT / "tests/test_api_2011.py").read_text().split('"""')
    openings = [re.match(r"([QB]\d+, )*[QB]\d+(?=:)", text) for text in descriptions]
    assert {rule for opening in openings if opening for rule in opening[0].split(", ")} == rules


@pytest.mark.parametrize(
    ("pattern", "reply"),
    [
        ({"Count": 1}, {"Count": 2}),
        ({"Count": 1}, {"Count": True}),
        ({"Count": 1}, {}),
        ({"LastEvaluatedKey": None}, {"LastEvaluatedKey": {}}),
        ({"Item": {"a": {"N": "1"}}}, {"Item": {"a": {"N": "1"}, "b": {"N": "2"}}}),
        ({"SS": ["a", "a"]}, {"SS": ["a", "b"]}),
        ({"$exact": {}}, {"Count": 0}),
        ({"$len": 2}, [1]),
        ([1, 2], [2, 1]),
    ],
)
def test_a_pattern_refuses_a_reply_that_differs(pattern, reply):
    with pytest.raises(Mismatch):
        match(pattern, reply, "reply")
