import asyncio
from collections import Counter
from random import Random

import pytest

from engine.candidate import Candidate, Evaluation
from engine.graph.parents import ParentPool
from engine.graph.steps import Elitist, StepContext
from engine.runs.tally import Tally
from engine.runs.verdict import _paired, sentence
from engine.scoring.gaps import Reference, counted_gap


def candidate(number, *gaps, code="x", generation=1):
    evaluation = Evaluation("valid", gaps=gaps) if gaps else Evaluation("timeout")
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
    pool, rng = ParentPool([candidate(1, 1.0), candidate(2, 3.0)]), Random(0)
    drawn = Counter(pool.draw(1, rng)[0].id for _ in range(4000))
    assert drawn[1] / 4000 == pytest.approx(0.75, abs=0.02)
    assert sorted(parent.id for parent in pool.draw(3, rng)) == [1, 2]


def test_beating_the_reference_makes_a_parent_more_likely():
    weights = ParentPool([candidate(1, -4, -1), candidate(2, 0, -2), candidate(3, 5, 5)]).weights
    assert weights[0] > weights[1] > weights[2] > 0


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
    against = {"diver": "scip:farkas", **_paired(ours, [2, 3, 4][: len(ours)])}
    assert words in sentence(
        {"against_scip": against, "instances": {"test": ours}, "best": {"faults": []}}
    )


def test_the_interval_is_students():
    assert _paired([1, 2, 3], [0, 0, 0])["interval"] == pytest.approx([-0.4841, 4.4841], abs=1e-4)
