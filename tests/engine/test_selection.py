import asyncio
from collections import Counter
from random import Random
from statistics import fmean
from types import SimpleNamespace

import pytest

from engine.candidate import Candidate, Evaluation
from engine.graph.parents import Proportional, Tournament
from engine.graph.racing import clearly_positive
from engine.graph.steps import StepContext
from engine.graph.survival import NSGA2, Complementary, Elitist
from engine.runs.tally import Tally
from engine.scoring.fitness import Fitness, Yardstick
from engine.scoring.gaps import Reference, counted_gap
from engine.tasks.verdict import paired
from engine.tasks.wording import sentence


def candidate(number, *gaps, code="x", generation=1, several=False):
    """With `several`, each instance is a family of its own."""
    families = {str(n): gap for n, gap in enumerate(gaps)} if several else {"all": sum(gaps)}
    evaluation = Evaluation("valid", "", gaps, fmean(gaps), families) if gaps else Evaluation("nan")
    return Candidate(number, generation, code, "", evaluation, (), ())


@pytest.mark.parametrize(
    ("reference", "objective", "gap"),
    [
        (Reference(200, maximise=False), 210, 5),
        (Reference(200, maximise=True), 190, 5),
        (Reference(-200, maximise=False), -190, 5),
        (Reference(200, maximise=False), 190, -5),
        (Reference(0, maximise=False), 0, 0),
        (Reference(0, maximise=False), 0.5, 50),
    ],
)
def test_gaps(reference, objective, gap):
    assert counted_gap(reference, objective) == pytest.approx(gap)


def test_any_solution_beats_none():
    gaps = [counted_gap(Reference(1, False), objective) for objective in (2, 3, 1e9, None)]
    assert gaps == sorted(set(gaps))


def test_parents_are_drawn_in_inverse_proportion_to_their_gap():
    pool, rng = Proportional([candidate(1, 1.0), candidate(2, 3.0)]), Random(0)
    drawn = Counter(pool.draw(1, rng)[0].id for _ in range(4000))
    assert drawn[1] / 4000 == pytest.approx(0.75, abs=0.02)
    assert sorted(parent.id for parent in pool.draw(3, rng)) == [1, 2]


def test_beating_the_reference_makes_a_parent_more_likely():
    weights = Proportional([candidate(1, -4, -1), candidate(2, 0, -2), candidate(3, 5, 5)]).weights
    assert weights[1] > weights[2] > weights[3] > 0


def test_the_fittest_of_parents_and_offspring_survive():
    parents = [candidate(1, 2.0, code="long"), candidate(2, 9.0)]
    context = StepContext(parents, [candidate(3, 2.0), candidate(4, 1.0)], Random(0))

    def survivors(**options):
        return [c.id for c in asyncio.run(Elitist(size=3, **options).select(context))]

    assert survivors() == [4, 1, 3]
    assert survivors(distinct=True) == [4, 3, 2]


def test_the_tally_ignores_the_order_of_arrival_and_never_ranks_a_failure():
    rng = Random(0)
    candidates = [candidate(n, rng.randrange(12), generation=1 + n // 10) for n in range(40)]
    candidates.append(candidate(40))
    views = []
    for _ in range(5):
        tally = Tally()
        for one in rng.sample(candidates, len(candidates)):
            tally.add(one)
        views.append((tally.finalists, tally.best_of_first, tally.improvements(), tally.failures))
    assert all(view == views[0] for view in views)
    assert [c.fitness for c in tally.finalists] == sorted({c.fitness for c in candidates[:40]})[:6]


@pytest.mark.parametrize(
    ("ours", "words"),
    [
        ([1, 2, 3.1], "better than"),
        ([3, 4, 5.1], "worse than"),
        ([0, 4, 3], "not shown to differ"),
        ([1], "too few"),
    ],
)
def test_the_verdict_claims_no_more_than_the_interval(ours, words):
    against = {"diver": "scip:farkas", **paired(ours, [2, 3, 4][: len(ours)])}
    assert words in sentence(
        {"against_scip": against, "instances": {"test": ours}, "best": {"faults": []}, "set": None}
    )


def test_the_interval_is_students():
    assert paired([1, 2, 3], [0, 0, 0])["interval"] == pytest.approx([-0.4841, 4.4841], abs=1e-4)


# 1, 2, 3 and 4 are the front, on which 2 is the most crowded. 5 is dominated, and 6 by 5 too.
POINTS = [(0, 9), (1, 8), (2, 5), (9, 0), (3, 5.5), (4, 6)]
SPREAD = [candidate(n, *point, several=True) for n, point in enumerate(POINTS, 1)]


@pytest.mark.parametrize(("size", "ids"), [(3, {1, 3, 4}), (4, {1, 2, 3, 4}), (5, {1, 2, 3, 4, 5})])
def test_nsga2_keeps_fronts_in_order_and_the_least_crowded(size, ids):
    survivors = asyncio.run(NSGA2(size=size).select(StepContext(SPREAD, [], Random(0))))
    assert {survivor.id for survivor in survivors} == ids


def test_a_tournament_favours_the_front_and_never_picks_the_last():
    pool, rng = Tournament(SPREAD), Random(0)
    drawn = Counter(pool.draw(1, rng)[0].id for _ in range(2000))
    assert drawn[1] > drawn[3] > drawn[2] > drawn[5] > drawn[6] == 0


def test_the_tally_holds_the_pareto_front():
    for order in (SPREAD, SPREAD[::-1]):
        tally = Tally()
        for one in order:
            tally.add(one)
        assert {member.id for member in tally.front} == {1, 2, 3, 4}


def test_a_set_takes_the_specialist_before_the_runner_up():
    entrants = [candidate(1, 1, 1, 5), candidate(2, 1, 2, 5), candidate(3, 9, 9, 0)]
    survivors = asyncio.run(Complementary(size=2).select(StepContext([], entrants, Random(0))))
    assert [survivor.id for survivor in survivors] == [1, 3]


def test_with_known_optima_the_ratio_is_the_papers():
    fitness = Fitness({"a": Yardstick(4, 4), "b": Yardstick(10, 10)})
    instances = [SimpleNamespace(family=family) for family in "aab"]
    assert fitness.of(instances, [1, 3, 1]) == pytest.approx((2 / 4 + 1 / 10) / 2)
    weighted = [w * gap for w, gap in zip(fitness.weights(instances), [1, 3, 1], strict=True)]
    assert fmean(weighted) == pytest.approx(0.3)


def test_a_race_is_lost_only_by_a_clear_margin():
    assert clearly_positive([2, 3, 2.5, 4])
    assert not any(map(clearly_positive, ([5, -4, 3, -1], [0, 0, 0, 0], [-2, -3, -2, -4])))
