import numpy as np
import pytest

from solver_adapters.generators import FAMILIES, write_instance
from solver_adapters.problem import Problem
from solver_adapters.reading import read_model, read_text

# Maximise, variables, integers, and the least and most rows.
SIZES = {
    "setcover": (False, 1000, 1000, 500, 500),
    "setcover-hard": (False, 1000, 1000, 2000, 2000),
    "cauctions": (True, 500, 500, 170, 220),
    "cauctions-hard": (True, 1500, 1500, 540, 620),
    "facilities": (False, 10_100, 100, 10_201, 10_201),
    "facilities-hard": (False, 40_100, 100, 40_501, 40_501),
    "indset": (True, 500, 500, 1900, 1984),
    "indset-hard": (True, 1500, 1500, 5880, 5984),
    "loadbalance": (False, 61_000, 1000, 64_000, 64_700),
    "loadbalance-small": (False, 10_000, 400, 11_100, 11_500),
    "mvc": (False, 1000, 1000, 65_100, 65_100),
    "mvc-large": (False, 2000, 2000, 135_100, 135_100),
    "mis": (True, 6000, 6000, 23_400, 24_600),
    "mis-large": (True, 12_000, 12_000, 47_000, 49_000),
    "ca": (True, 4000, 4000, 2500, 2800),
    "ca-large": (True, 8000, 8000, 5100, 5600),
    "sc": (False, 4000, 4000, 5000, 5000),
    "sc-large": (False, 8000, 8000, 5000, 5000),
}


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_has_the_papers_size(family, tmp_path):
    problem = Problem.from_model(
        read_model(read_text(write_instance(family, 0, 0, tmp_path)), "lp")
    )
    maximise, variables, integers, least, most = SIZES[family]
    assert (problem.maximise, len(problem.names)) == (maximise, variables)
    assert problem.integer.sum() == integers
    assert least <= len(problem.lhs) <= most
    if not family.startswith(("facilities", "loadbalance")):
        problem.verify(np.full(variables, 0.0 if maximise else 1.0))


def test_the_seed_and_number_decide_the_instance(tmp_path):
    texts = [
        read_text(write_instance("cauctions", seed, number, tmp_path / folder))
        for seed, number, folder in [(0, 0, "a"), (0, 0, "b"), (1, 0, "a"), (0, 1, "a")]
    ]
    assert texts[0] == texts[1]
    assert len(set(texts)) == 3


def test_load_balancing_can_be_solved_with_all_workers(tmp_path):
    for number in range(4):
        model = read_model(
            read_text(write_instance("loadbalance-small", 0, number, tmp_path)), "lp"
        )
        for variable in model.getVars():
            if variable.vtype() == "BINARY":
                model.fixVar(variable, 1)
        model.optimize()
        assert model.getStatus() == "optimal"
