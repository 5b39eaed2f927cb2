"""One search: its methods by name, and the way to a verified solution."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

from numpy.random import default_rng

from engine.lns.policies import SHIPPED, policy_path, read_policy
from engine.lns.record import Record
from lns_model.graph import Graph, Milp, build_graph
from lns_model.policy import Policy
from solver_adapters.lns.destroy import UNTRAINED, Destroy, Scored, Scores, Workbench
from solver_adapters.lns.greedy import descend
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.repair import Repairer
from solver_adapters.lns.search import Search
from solver_adapters.lns.start import NoStart, first_solution
from solver_adapters.problem import Problem

Method = Callable[[Workbench], Destroy]


def methods_named(names: list[str]) -> list[Method]:
    """`untrained` and `auto` each stand for several."""
    groups = {"auto": [*UNTRAINED, *SHIPPED], "untrained": [*UNTRAINED]}

    @lru_cache(1)
    def graph_of(incumbent: Incumbent) -> Graph:
        return build_graph(Milp.like(whole(incumbent.problem)))

    def scores_of(policy: Policy, bench: Workbench) -> Scores:
        return lambda window: policy.log_scores(graph_of(bench.incumbent), window)

    def evolved(path: Path) -> Method:
        from engine.lns.evolved import Evolved
        from solver_adapters.lns.ranked import ranked_scores

        ranker = Evolved(path)

        def method(bench: Workbench) -> Destroy:
            policy = scores_of(ranker.policy, bench) if ranker.policy else None
            problem = bench.incumbent.problem
            return Scored(bench, ranked_scores(problem, ranker, ranker.features, policy))

        return method

    def trained(name: str) -> Method:
        path = policy_path(name, [*groups, *groups["auto"]])
        if path.suffix == ".py":
            return evolved(path)
        policy = read_policy(path)
        return lambda bench: Scored(bench, scores_of(policy, bench))

    expanded = dict.fromkeys(each for name in names for each in groups.get(name, [name]))
    return [UNTRAINED.get(name) or trained(name) for name in expanded]


@contextmanager
def started(problem: Problem, record: Record, deadline: float, seed: int) -> Iterator[Workbench]:
    """At a greedily improved first solution. Raises `NoStart`."""
    incumbent = Incumbent(problem, first_solution(problem, deadline, record.best), record.add)
    incumbent.offer(descend(problem, incumbent.x, deadline))
    with Repairer() as repairer:
        yield Workbench(incumbent, repairer, default_rng(seed))


def solve(problem: Problem, names: list[str], record: Record, deadline: float, seed: int) -> None:
    """Only `auto` also walks, so that a named method shows what it does by itself."""
    methods = methods_named(names)
    try:
        with started(problem, record, deadline, seed) as bench:
            search = Search(bench, methods)
            search.run(deadline, walks="auto" in names)
            record.optimal, record.iterations = search.optimal, search.iterations
    except NoStart as reason:
        record.status = str(reason)
