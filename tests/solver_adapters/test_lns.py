import time
from contextlib import contextmanager
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.random import default_rng
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array

from solver_adapters.generators import cauctions, setcover
from solver_adapters.lns import destroy, weighting
from solver_adapters.lns.bandit import Arm, Bandit, Outcome
from solver_adapters.lns.effort import Effort
from solver_adapters.lns.expert import Expert
from solver_adapters.lns.greedy import descend, feasible_corner
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.reduction import reduce
from solver_adapters.lns.repair import Repairer, within
from solver_adapters.lns.search import Search
from solver_adapters.lns.start import first_solution
from solver_adapters.problem import Problem
from solver_adapters.reading import read_model


def far():
    return time.monotonic() + 120


def parsed(text):
    return Problem.from_model(read_model(text.encode(), "lp"))


def mixed(seed):
    """Binaries, general integers, continuous variables, equalities and ranges; and a solution."""
    rng = default_rng(seed)
    integer = rng.random(30) < 0.85
    lower, upper = rng.choice([0.0, 0, -3], 30), rng.choice([1.0, 1, 4, np.inf], 30)
    x = rng.integers(0, 2, 30).astype(float)
    matrix = csr_array(rng.integers(-4, 5, (20, 30)) * (rng.random((20, 30)) < 0.12), dtype=float)
    below, above = rng.choice([0, 1.5, np.inf, np.inf], 20), rng.choice([0, 2, 5, np.inf], 20)
    maximise = bool(seed % 2)
    costs = rng.integers(-9, 10, 30).astype(float)
    costs = np.where(np.isinf(upper), abs(costs), costs) * (-1 if maximise else 1)
    entries = matrix.data, matrix.indices, matrix.indptr
    domains = lower, upper, integer, entries, matrix @ x - below, matrix @ x + above
    problem = Problem([f"v{j}" for j in range(30)], maximise, costs, 7.0, *domains)
    return problem, problem.verify(x)


@contextmanager
def bench_at(problem, first=None):
    incumbent = Incumbent(problem, first or first_solution(problem, far()), lambda _: None)
    with Repairer() as repairer:
        yield destroy.Workbench(incumbent, repairer, default_rng(0))


def best_value(incumbent, freed):
    """By HiGHS, on the whole problem with bounds fixed."""
    problem = incumbent.problem
    fixed = problem.integer & ~np.isin(np.arange(len(incumbent.x)), freed)
    bounds = Bounds(*(np.where(fixed, incumbent.x, b) for b in (problem.lower, problem.upper)))
    rows = LinearConstraint(problem.matrix, problem.lhs, problem.rhs)
    return milp(incumbent.costs, integrality=problem.integer, bounds=bounds, constraints=rows).fun


@pytest.mark.parametrize("seed", range(30))
def test_the_reduced_problem_has_the_optimum_of_fixing_bounds(seed):
    with bench_at(*mixed(seed)) as bench:
        incumbent = bench.incumbent
        for size in (3, 10, 18):
            freed = bench.rng.choice(incumbent.integers, size, replace=False)
            expected, sub = best_value(incumbent, freed), reduce(incumbent, freed)
            point = incumbent.x.copy()
            if len(sub.columns):
                point[sub.columns] = bench.repairer.solve(sub, point[sub.columns], far()).points[0]
            incumbent.offer(point)
            assert incumbent.value == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("method", destroy.UNTRAINED)
@pytest.mark.parametrize("seed", range(4))
def test_each_method_ends_at_the_optimum(method, seed):
    with bench_at(*mixed(seed)) as bench:
        search = Search(bench, [destroy.UNTRAINED[method]])
        search.run(far())
        assert search.optimal
        optimum = best_value(bench.incumbent, bench.incumbent.integers)
        assert bench.incumbent.value == pytest.approx(optimum, abs=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_greedy_descent_stays_feasible(seed):
    problem, first = mixed(seed)
    with bench_at(problem, first) as bench:
        assert bench.incumbent.offer(descend(bench.incumbent.problem, bench.incumbent.x, far()))


def test_only_feasible_points_that_are_no_worse_get_in():
    problem = parsed("max\n a + b + 2 c\nst\n a + b + c <= 1\nbinary\n a b c\nend\n")
    with bench_at(problem) as bench:
        points = ([1, 0, 0], [1, 1, 0], [0, 0, 0], [0, 1, 0], [0, 0, 1])
        answers = [bench.incumbent.offer(np.array(point, float)) for point in points]
        assert answers == [True, False, False, False, True]
        assert np.array(bench.incumbent.window).tolist() == [[0, 0, 1], [0, 1, 0], [0, 0, 0]]


def test_a_worse_point_is_visited_on_request_and_never_reported():
    problem, heard = parsed("max\n a + 2 b + 3 c\nst\n a + b + c <= 1\nbinary\n a b c\nend\n"), []
    incumbent = Incumbent(problem, problem.verify(np.eye(3)[1]), heard.append)
    visited = []
    for point in ([1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0]):
        incumbent.offer(np.array(point, float), even_if_worse=True)
        visited.append(-incumbent.value)
    assert visited == [1, 1, 2, 3, 0]
    assert [solution.objective for solution in heard] == [2, 3]
    assert incumbent.best is heard[-1]


def test_annealing_leaves_an_optimum_and_keeps_it_as_the_best(monkeypatch):
    with bench_at(parsed(cauctions(default_rng(0), 20, 50))) as bench:
        incumbent = bench.incumbent
        Search(bench, [destroy.Random]).improve(far(), far())
        optimum, offer, values = incumbent.value, incumbent.offer, []

        def watched(point, **options):
            offer(point, **options)
            values.append(incumbent.value)
            if len(values) == 40:
                raise TimeoutError

        monkeypatch.setattr(incumbent, "offer", watched)
        with pytest.raises(TimeoutError):
            Search(bench, [destroy.Random]).anneal(far(), 2)
        assert max(values) > optimum + 0.1
        assert incumbent.costs @ incumbent.best.values == pytest.approx(optimum)


@pytest.mark.parametrize(
    ("rows", "objective"), [("a + b <= 1", 5), ("a + b >= 1", 10), ("a + b = 1", None)]
)
def test_scip_finds_the_corner_that_is_feasible(rows, objective):
    text = f"max\n 2 a + 3 b + 5\nst\n {rows}\nbinary\n a b\nend\n"
    corner = feasible_corner(read_model(text.encode(), "lp"))
    assert (corner and corner.objective) == objective
    assert not corner or parsed(text).verify(corner.values).objective == objective


@pytest.mark.parametrize(
    ("rows", "objective"), [("a + a + b + 0 c <= 2", 4), ("a - a + b <= 0", 4), ("", 6)]
)
def test_the_descent_adds_up_a_variable_that_a_row_names_twice(rows, objective):
    problem = parsed(f"max\n 3 a + 2 b + c\nst\n {rows}\nbinary\n a b c\nend\n")
    assert problem.verify(descend(problem, np.zeros(3), far())).objective >= objective


@pytest.mark.parametrize(
    "text", [setcover(default_rng(1), 60, 80, 0.1), cauctions(default_rng(1), 20, 60)], ids="sa"
)
def test_a_walk_reaches_the_optimum_of_a_small_binary_problem(text, monkeypatch):
    (model := read_model(text.encode(), "lp")).optimize()
    with bench_at(problem := parsed(text)) as bench:
        (incumbent := bench.incumbent).offer(descend(problem, incumbent.x, far()))
        assert incumbent.best.objective != pytest.approx(model.getObjVal())
        monkeypatch.setattr(weighting, "time", SimpleNamespace(monotonic=count().__next__))
        weighting.walk(incumbent, weighting.core_of(incumbent), bench.rng, until=3000)
    assert incumbent.best.objective == pytest.approx(model.getObjVal())


def test_local_branching_changes_no_more_than_its_radius():
    with bench_at(parsed(setcover(default_rng(0), 30, 60, 0.1))) as bench:
        sub = reduce(bench.incumbent, bench.incumbent.integers)
        centre = bench.incumbent.x[sub.columns]
        (point,) = bench.repairer.solve(within(sub, centre, 3), centre, far()).points
        assert abs(point - centre).sum() == pytest.approx(3)


def test_graph_neighbourhoods_are_connected():
    rows = "".join(f" x{j} + x{j + 1} <= 1\n" for j in range(49))
    names = " ".join(f"x{j}" for j in range(50))
    problem = parsed(f"max\n {names.replace(' ', ' + ')}\nst\n{rows}binary\n {names}\nend\n")
    with bench_at(problem) as bench:
        for _ in range(10):
            freed = destroy.BreadthFirst(bench).choose(8, far()).freed
            numbers = [int(problem.names[j][1:]) for j in freed]
            assert (len(numbers), max(numbers) - min(numbers)) == (8, 7)


def test_a_policy_is_followed_greedily_once_and_then_sampled():
    with bench_at(parsed(cauctions(default_rng(0), 10, 30))) as bench:
        asked = []
        scored = destroy.Scored(bench, lambda window: asked.append(window) or -np.arange(30) / 9)
        first, *later = (set(scored.choose(5, far()).freed) for _ in range(6))
        assert first == set(bench.incumbent.integers[:5])
        assert len(set(map(frozenset, later))) == 5
        assert len(asked) == 1


def test_a_policys_draws_do_not_depend_on_its_scale_and_spare_the_few_chosen_variables():
    problem, draws = parsed(setcover(default_rng(0), 100, 400)), []
    for scale, shift in ((1, 0), (30, -5)):
        with bench_at(problem) as bench:
            bench.incumbent.offer(descend(bench.incumbent.problem, bench.incumbent.x, far()))
            x = bench.incumbent.x
            scores = scale * (x + default_rng(1).random(400)) + shift
            scored = destroy.Scored(bench, lambda _, scores=scores: scores)
            draws.append([set(scored.choose(40, far()).freed) for _ in range(20)])
    assert draws[0] == draws[1]
    assert 0 < np.mean([x[list(freed)].mean() for freed in draws[0][1:]]) < 0.2


def test_a_neighbourhood_that_failed_is_not_solved_again(monkeypatch):
    class Stubborn(destroy.Destroy):
        def choose(self, size, deadline):
            return destroy.Neighbourhood(self._incumbent.integers[:60])

    with bench_at(parsed(cauctions(default_rng(0), 40, 150))) as bench:
        solve, seen = bench.repairer.solve, []

        def watched(sub, start, deadline):
            seen.append((len(sub.columns), bench.incumbent.value))
            return solve(sub, start, far())

        monkeypatch.setattr(bench.repairer, "solve", watched)
        Search(bench, [Stubborn]).improve(far(), far())
        assert 2 <= len(seen) == len(set(seen))


def test_the_bandit_gives_its_time_to_the_best_gain_for_each_second():
    with bench_at(mixed(0)[0]) as bench:
        quick, slow = (Arm(destroy.Random(bench), bench.incumbent) for _ in range(2))
    bandit, spent = Bandit([quick, slow]), {id(quick): 0, id(slow): 0}
    for _ in range(300):
        arm, _ = bandit.next()
        gain, seconds = (1, 0.001) if arm is quick else (2, 0.02)
        bandit.record(arm, Outcome(gain, True, seconds), seconds)
        spent[id(arm)] += seconds
    assert spent[id(quick)] > 3 * spent[id(slow)] > 0


@pytest.mark.parametrize("whole", [True, False])
def test_the_experts_positives_gain_and_its_negatives_do_not(whole):
    with bench_at(parsed(cauctions(default_rng(0), 30, 80))) as bench:
        incumbent = bench.incumbent
        incumbent.offer(descend(incumbent.problem, incumbent.x, far()))
        lesson = next(Expert(bench, Effort(120, 60, 6, whole)).lessons(far()))
        good, bad = (
            [incumbent.value - best_value(incumbent, action) for action in actions]
            for actions in (lesson.positives, lesson.negatives)
        )
        assert max(map(len, lesson.positives)) <= 6
        assert min(good) >= 0.5 * good[0] > 0
        assert max(bad) <= 0.05 * good[0] + 1e-6
        assert {len(action) for action in lesson.negatives} == {len(lesson.positives[0])}
