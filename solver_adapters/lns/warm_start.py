"""A search with an evolved score, ahead of the user's own solve."""

import time
from collections.abc import Callable
from typing import Any

from numpy.random import default_rng

from solver_adapters.lns.destroy import Scored, Scores, Workbench
from solver_adapters.lns.greedy import descend
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.ranked import ranked_scores
from solver_adapters.lns.repair import Repairer
from solver_adapters.lns.search import Search
from solver_adapters.lns.start import NoStart, first_solution
from solver_adapters.problem import Problem
from solver_adapters.ranking import Ranker


def warm_start(
    model: Any,
    seconds: float,
    ranker: Ranker,
    features: tuple[str, ...],
    policy: Callable[[Problem], Scores] | None,
) -> float | None:
    """Adds the best solution to the model, and gives its objective."""
    deadline, problem = time.monotonic() + seconds, Problem.from_model(model)
    scores = ranked_scores(problem, ranker, features, policy(problem) if policy else None)
    try:
        incumbent = Incumbent(problem, first_solution(problem, deadline), lambda _: None)
        incumbent.offer(descend(problem, incumbent.x, deadline))
        with Repairer() as repairer:
            bench = Workbench(incumbent, repairer, default_rng(0))
            Search(bench, [lambda bench: Scored(bench, scores)]).run(deadline)
    except NoStart:
        return None
    solution = model.createOrigSol()
    for variable, value in zip(model.getVars(), incumbent.best.values.tolist(), strict=True):
        model.setSolVal(solution, variable, value)
    model.addSol(solution)
    return incumbent.best.objective
