from random import Random

import pytest
from numpy.random import default_rng
from pyscipopt import SCIP_PARAMSETTING, Model

from solver_adapters.dive import row_by_row
from solver_adapters.generators import cauctions
from solver_adapters.reading import read_model
from solver_adapters.tree import include_divers, sample_tuned_scip


def solve(*schedule):
    """The optimum, and the depths of the nodes at which a dive began."""
    model, depths = read_model(cauctions(default_rng(3), 70, 300).encode(), "lp"), set()

    def function(candsfrac, rootsolval, rootredcost, nrivals):
        depths.add(model.getDepth() - model.getProbingDepth() - 1)
        return candsfrac + 0.1 * rootsolval - 0.01 * (rootredcost + nrivals), True

    model.setHeuristics(SCIP_PARAMSETTING.OFF)
    model.setParams({"separating/maxroundsroot": 2, "branching/pscost/priority": 10**6})
    if schedule:
        features = "candsfrac", "rootsolval", "rootredcost", "nrivals"
        include_divers(model, [(row_by_row(function), features)], *schedule)
    model.optimize()
    assert model.getStatus() == "optimal"
    return model.getObjVal(), depths


def test_a_diver_runs_at_its_depths_and_leaves_the_optimum_alone():
    optimum, _ = solve()
    assert solve(0, 0) == (pytest.approx(optimum), {0})
    value, depths = solve(2, 1)
    assert value == pytest.approx(optimum)
    assert len(depths) > 1
    assert all(depth % 2 for depth in depths)


def test_tuned_scip_draws_from_the_papers_choices():
    model = Model()
    draws = [sample_tuned_scip(model, Random(seed)) for seed in range(40)]
    assert {draw["heuristics/fracdiving/freq"] for draw in draws} == {-1, 5, 10, 20}
    assert {draw["heuristics/fracdiving/freqofs"] for draw in draws} == {0, 3}
    for draw in draws:
        model.setParams(draw)
