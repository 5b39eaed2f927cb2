import math

import pytest

from engine.rewriting import constants, terms
from engine.rewriting.sets import joined
from engine.scoring.signature import DIVING
from tests.support.scorers import function_of

CODE = """\
import math

def myheurdiving(candsfrac, obj, depth):
    bonus = math.sqrt(depth)
    score = 2 * (1 - candsfrac) ** 2 - obj / (depth + 1e-09)
    if depth > 4.0:
        score += 0.5 * bonus
    return (score, score > 0)
"""


def test_only_weights_and_thresholds_are_tuned():
    assert constants.count(CODE) == 3
    assert constants.moved(CODE, [0, 0, 0]) == CODE.replace("2 * (", "2.0 * (")
    moved = constants.moved(CODE, [2, 0, -2])
    assert moved == CODE.replace("2 * (", "5.44 * (").replace("0.5 *", "0.184 *")


def test_an_added_term_changes_the_score_and_not_the_direction():
    assert terms.can_add(CODE, "nfrac")
    extended = DIVING.pure(terms.with_added(CODE, {"nfrac": -3.0}))
    assert DIVING.members(extended) == {"myheurdiving": ("candsfrac", "obj", "depth", "nfrac")}
    score, up = function_of(CODE)(0.5, -1, 9)
    assert function_of(extended)(0.5, -1, 9, 10) == (pytest.approx(score - 30), up)


@pytest.mark.parametrize(
    "code",
    [
        "def myheurdiving(obj):\n if obj: return 1, True\n return 0, True",
        "def myheurdiving(obj):\n slack = 2\n return slack, True",
        "def slack(x): return x\ndef myheurdiving(obj):\n return slack(obj), True",
        "def myheurdiving(slack):\n return slack, True",
        "def myheurdiving(*row):\n return row[2], True",
    ],
)
def test_no_term_is_added_where_it_would_mean_something_else(code):
    assert not terms.can_add(code, "slack")


def test_each_term_can_go_with_all_that_served_it_and_guards_stay():
    shorter = list(filter(None, (terms.without_term(CODE, number) for number in range(20))))
    assert [DIVING.pure(code) for code in shorter] == shorter
    assert all("1e-09" in code for code in shorter if "obj" in code)
    assert any(code.startswith("def myheurdiving(candsfrac, obj, depth)") for code in shorter)
    assert not any("bonus" in code for code in shorter if "if" not in code)
    assert any("def myheurdiving(candsfrac, depth)" in code for code in shorter)


def test_members_of_a_set_keep_their_own_helpers():
    template = (
        "from math import {0} as shape\nK = {1}\ndef depth(x, k=K): return k * shape(x)\n"
        "def twice(depth): return 2 * depth\n"
        "def myheurdiving(obj): return twice(depth(obj)) + (lambda K: K)(0), True"
    )
    code = DIVING.pure(joined([template.format("sqrt", 2), template.format("log", 3), CODE]))
    first, second, third = (function_of(code, name) for name in DIVING.members(code))
    assert (first(4)[0], second(4)[0]) == (8, pytest.approx(6 * math.log(4)))
    assert third(0.5, -1, 9) == function_of(CODE)(0.5, -1, 9)


@pytest.mark.parametrize(
    "body",
    [
        "bonus = 0.0\n if obj > 5: bonus += 0.5\n score = obj + bonus",
        "score = abs(obj) + 1\n score = 1 / score",
    ],
)
def test_no_shorter_form_fails_where_the_original_does_not(body):
    code = DIVING.pure(f"def myheurdiving(obj):\n {body}\n return score, True")
    for shorter in filter(None, (terms.without_term(code, number) for number in range(9))):
        assert all(math.isfinite(function_of(shorter)(obj)[0]) for obj in (0, 9))


def test_constants_that_must_stay_whole_are_not_tuned():
    code = "P = 2\ndef myheurdiving(obj): return pow(obj, 2) + sum([obj] * 3) ** P, obj == 2"
    assert constants.count(code) == 0


def test_a_helper_named_score_survives_an_added_term():
    code = "def score(x): return 2 * x\ndef myheurdiving(obj): return score(obj), True"
    assert function_of(terms.with_added(code, {"depth": 1.0}))(3, 10) == (16, True)


def test_names_in_a_set_never_meet():
    codes = [
        "from math import pow\nW_2 = 3\ndef myheurdiving(obj): return pow(W_2, 2), True",
        "W = 5\ndef myheurdiving(obj): return W * sum(W for W in (1, 2)) + pow(2, 3, 7), True",
    ]
    code = DIVING.pure(joined(codes))
    assert [function_of(code, name)(0)[0] for name in DIVING.members(code)] == [9, 16]
