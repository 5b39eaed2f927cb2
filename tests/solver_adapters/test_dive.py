import itertools
import math

import numpy as np
import pytest
from numpy.random import default_rng
from pyscipopt import SCIP_BRANCHDIR, SCIP_PARAMSETTING

from solver_adapters.dive import (
    EXTRA_FEATURES,
    FEATURES,
    PAPER,
    Diver,
    NotANumber,
    Pseudocosts,
    _cover_gains,
    row_by_row,
)
from solver_adapters.generators import cauctions, setcover
from solver_adapters.problem import Problem
from solver_adapters.reading import read_model
from solver_adapters.root import solve_root

# The LP optimum is a = 3.5, b = 0.5, c = 1.25, d = 0.75, e = 2.5.
MIXED = """maximize
 obj: 3 a + 2 b - 4 c + 0 d + e - 10 g
subject to
 r1: 2 a - g <= 7
 r2: a + e - g <= 6
 r3: 4 b + e - g <= 4.5
 r4: 4 c + f >= 5
 r5: 4 d + f = 3
bounds
 a <= 9
 c <= 9
 2.5 <= e <= 9
 f = 0
general
 a c
binary
 b d
end
"""


def at_root(text, action, exactly=False):
    """What `action(model, diver)` returns at the root. `exactly` leaves the model as written."""
    model = read_model(text.encode(), "lp")
    if exactly:
        model.setPresolve(SCIP_PARAMSETTING.OFF)
        model.disablePropagation(onlyroot=False)
        model.setParams({"propagating/maxroundsroot": 0, "misc/scaleobj": False})
    results = []
    solve_root(model, "scip", lambda heur: results.append(action(model, Diver(model, heur))))
    (result,) = results
    return model, result


def dive(text, function, depth=1000, iterations=10**6, **options):
    return at_root(text, lambda _, d: d.dive(row_by_row(function), depth, iterations), **options)


def first_table(text, features, **options):
    tables = []

    def watch(rows):
        tables.append(rows.copy())
        return np.zeros((2, len(rows)))

    at_root(text, lambda _, diver: diver.dive(watch, 1, 10**6, features), **options)
    return tables[0]


def test_the_features_are_the_papers_in_its_order():
    assert (
        list(FEATURES)
        == (
            "mayrounddown mayroundup candsfrac candsol nlocksdown nlocksup obj objnorm "
            "pscostdown pscostup rootsolval nNonz isBinary"
        ).split()
    )


def test_root_features_have_the_values_worked_out_from_the_model():
    rows = first_table(MIXED, PAPER, exactly=True)
    norm = math.sqrt(9 + 4 + 16 + 1 + 100)
    expected = [
        (True, False, 0.5, 0.5, 0, 1, -2, norm, 0.5, 0.5, 0.5, 1, True),
        (False, False, 0.75, 0.75, 1, 1, 0, norm, 0.75, 0.25, 0.75, 1, True),
        (False, True, 0.25, 1.25, 1, 0, 4, norm, 0.25, 0.75, 1.25, 1, False),
        (True, False, 0.5, 3.5, 0, 2, -3, norm, 0.5, 0.5, 3.5, 2, False),
    ]
    assert np.array(np.sort(rows, order="candsol").tolist()) == pytest.approx(np.array(expected))


def test_features_agree_with_scip_at_every_step_of_a_dive():
    steps = []

    def action(model, diver):
        root = {v.name: v.getLPSol() for v in model.getVars(transformed=True)}

        def checking(rows):
            variables, values, fractions = model.getLPBranchCands()[:3]
            expected = [
                (f, x, v.getNLocksDown(), v.getNLocksUp(), v.getObj(), root[v.name], v.isBinary())
                for v, x, f in zip(variables, values, fractions, strict=True)
            ]
            names = "candsfrac candsol nlocksdown nlocksup obj rootsolval isBinary".split()
            assert set(rows[names].tolist()) == set(expected)
            steps.append(rows)
            return np.array([-rows["candsfrac"], np.zeros(len(rows))])

        return diver.dive(checking, 1000, 10**6)

    at_root(setcover(default_rng(1), 150, 300), action)
    assert len(steps) > 5
    assert (steps[-1]["candsol"] != steps[-1]["rootsolval"]).any()
    assert (steps[-1]["pscostdown"] != steps[-1]["candsfrac"]).all()


def test_pseudocosts_follow_scips_own_rule():
    def action(model, _):
        variables, ours, rng = model.getLPBranchCands()[0][:4], Pseudocosts(model), default_rng(0)
        for _ in range(12):
            for up, direction in enumerate((SCIP_BRANCHDIR.DOWNWARDS, SCIP_BRANCHDIR.UPWARDS)):
                theirs = [model.getVarPseudocost(v, direction) for v in variables]
                assert np.broadcast_to(ours.of([0, 1, 2, 3], bool(up)), 4) == pytest.approx(theirs)
            position, change, loss = rng.integers(3), rng.uniform(-0.5, 0.5), rng.uniform(0, 9)
            ours.update(position, change, loss)
            model.updateVarPseudocost(variables[position], change, loss, 1.0)

    at_root(cauctions(default_rng(0), 40, 150), action)


@pytest.mark.parametrize("up", [True, False])
def test_the_highest_score_is_rounded_as_told(up):
    seen = []

    def function(*row):
        seen.append(row)
        return (math.inf if row[6] == -3 else -math.inf), up

    rows = "2 a + 9 c <= 7\n 4 b - a <= 0"
    text = f"max\n 3 a + 2 b + 40 c\nst\n {rows}\nbounds\n -9 <= c <= 0\ngeneral\n a b\nend\n"
    _, path = dive(text, function, depth=1, exactly=True)
    assert sorted(row[3] for row in seen) == [0.875, 3.5]
    assert path.steps == [(0, up)]


def test_an_infeasible_direction_is_taken_back():
    text = "max\n obj: a + b\nst\n 2 a + 2 b - c = 3\n a - b <= 9\nbounds\n c <= 0\n c >= -1\n"
    model, path = dive(text + "general\n a b\nend\n", lambda *_: (0, True), exactly=True)
    assert not path.steps[-1][1]
    assert model.getPrimalbound() == 1


def test_rounding_gives_a_solution_even_if_the_dive_is_cut_short():
    text = setcover(default_rng(1), 150, 300)
    model, path = dive(text, lambda *row: (row[2], True), depth=1)
    values = np.array([model.getBestSol()[v] for v in model.getVars()])
    assert len(path.steps) == 1
    assert Problem.from_model(read_model(text.encode(), "lp")).verify(values).objective > 0


def test_lp_iterations_are_capped():
    text = setcover(default_rng(1), 150, 300)
    paths = [dive(text, lambda *row: (row[2], False), iterations=n)[1] for n in (20, 10**6)]
    assert paths[0].lp_iterations <= 20 < paths[1].lp_iterations


def test_nan_cannot_be_ranked():
    with pytest.raises(NotANumber):
        dive(MIXED, lambda *_: (math.nan, True), exactly=True)


def extras_one_by_one(model, variable, fractions):
    """From SCIP's rows, with none of the dive's arrays."""
    found = dict.fromkeys(("nactive", "ntight", "slack", "ndual", "nrivals", "rivalry"), 0)
    entries = [
        (row, value)
        for row in model.getLPRowsData()
        for column, value in zip(row.getCols(), row.getVals(), strict=True)
        if column == variable.getCol()
    ]
    for row, value in entries:
        activity, columns = model.getRowLPActivity(row), row.getCols()
        slack = min(activity - row.getLhs(), row.getRhs() - activity)
        ends = [(a * c.getLb(), a * c.getUb()) for a, c in zip(row.getVals(), columns, strict=True)]
        least, most = (row.getConstant() + sum(map(end, ends)) for end in (min, max))
        found["nactive"] += least < row.getLhs() or most > row.getRhs()
        found["ndual"] += abs(row.getDualsol()) > 1e-7
        if slack < 1e-6:
            names = {column.getVar().name for column in columns} - {variable.name}
            rivals = [fractions[name] for name in names if name in fractions]
            found["ntight"] += 1
            found["nrivals"] += len(rivals)
            found["rivalry"] += max(rivals, default=0)
        else:
            found["slack"] += min(1, slack / abs(value)) / len(entries)
    found["colnorm"] = math.hypot(*(value for _, value in entries))
    found["dualnorm"] = math.hypot(*(value * row.getDualsol() for row, value in entries))
    return found


@pytest.mark.parametrize(
    "text", [setcover(default_rng(1), 150, 300), cauctions(default_rng(1), 50, 200)], ids=len
)
def test_extra_features_agree_with_scip_at_every_step(text):
    history = []

    def action(model, diver):
        everything = model.getVars(transformed=True)
        redcost = {v.name: model.getColRedCost(v.getCol()) for v in everything if v.isInLP()}

        def checking(rows):
            variables, _, fractions = model.getLPBranchCands()[:3]
            history.append({v.name: v.getLPSol() for v in everything})
            by_name = {v.name: f for v, f in zip(variables, fractions, strict=True)}
            for variable, row in zip(variables, rows, strict=True):
                values = [step[variable.name] for step in history]
                expected = extras_one_by_one(model, variable, by_name) | {
                    "knapfit": 0,
                    "depth": len(history) - 1,
                    "nfrac": len(variables),
                    "rootredcost": redcost[variable.name],
                    "avgsol": np.mean(values),
                    "lastmove": values[-1] - values[-2:][0],
                }
                assert {n: row[n] for n in expected} == pytest.approx(expected, abs=1e-6)
            return np.array([rows["avgsol"], np.zeros(len(rows))])

        return diver.dive(checking, 4, 10**6, tuple(EXTRA_FEATURES))

    at_root(text, action)
    assert len(history) > 1


@pytest.mark.parametrize("seed", range(5))
def test_knapsack_gains_are_those_of_trying_every_choice(seed):
    rng = default_rng(seed)
    weight, cost = rng.integers(5, 40, 8).astype(float), rng.uniform(-1, 9, 8)
    choices = np.array(list(itertools.product((0, 1), repeat=8)))
    choices = choices[choices @ weight >= 60]
    costs = choices @ cost
    expected = [costs[taken == 0].min() - costs[taken == 1].min() for taken in choices.T]
    assert _cover_gains(weight, cost, 60) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "up"),
    [
        ("min\n 10 a + 3 b + 99 c\nst\n 10 a + 2 b + 9 c >= 2", False),
        ("min\n 10 a + 3 b + 99 c\nst\n 10 a + 2 b + 9 c >= 9", True),
        ("max\n 10 a + 12 b + c\nst\n 10 a + 6 b + 9 c <= 8", False),
        ("max\n 30 a + 7 b + c\nst\n 10 a + 2 b + 9 c <= 10", True),
    ],
)
def test_knapfit_points_to_the_optimum_of_a_knapsack(text, up):
    (row,) = first_table(text + "\nbinary\n a b c\nend\n", ("knapfit",), exactly=True)
    assert row["knapfit"] > 0 if up else row["knapfit"] < 0
