import pytest

from engine.scoring.signature import DIVING
from sandbox.errors import Misconduct
from solver_adapters.dive import PAPER

LETTERS = ", ".join("abcdefghijklm")


def features(parameters):
    return DIVING.members(f"def myheurdiving({parameters}): return 0, True")["myheurdiving"]


@pytest.mark.parametrize(
    ("parameters", "passed"),
    [
        (", ".join(PAPER), PAPER),
        (", ".join(reversed(PAPER)), PAPER[::-1]),
        (LETTERS, PAPER),
        ("a, depth, *rest", PAPER),
        (f"{LETTERS}, eps=1e-9", PAPER),
        (f"{LETTERS}, nfrac, depth=0, eps=1e-9", (*PAPER, "nfrac", "depth")),
        (f"nactive, {', '.join(PAPER[:9])}, a=1, b=2, c=3", ("nactive", *PAPER[:9])),
        (", ".join(PAPER).replace("pscost", "cost"), PAPER),
        ("depth, obj", ("depth", "obj")),
        ("depth, obj, eps=1e-9", ("depth", "obj")),
    ],
)
def test_features_go_by_position_or_by_name(parameters, passed):
    assert features(parameters) == passed


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ("obj, dept", "did you mean 'depth'"),
        (f"{LETTERS}, n_frac", "did you mean 'nfrac'"),
        (f"nactive, {', '.join(PAPER[:11])}, dept", "did you mean 'depth'"),
        ("obj, *, depth=0", "may not stand after"),
    ],
)
def test_a_parameter_that_is_no_feature_is_named(parameters, message):
    with pytest.raises(Misconduct, match=message):
        features(parameters)


@pytest.mark.parametrize("listed", ["()", "(f, 1)", "(f,) * 2", f"({'f, ' * 9})", "(f, missing)"])
def test_a_set_lists_one_to_eight_of_its_functions(listed):
    with pytest.raises(Misconduct):
        DIVING.pure(f"def f(obj): return obj, True\nDIVERS = {listed}")
