"""One search: its methods by name, and the way to a verified solution."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from importlib.resources import files
from pathlib import Path

from numpy.random import default_rng

from engine.errors import InputError, unknown
from engine.lns.record import Record
from lns_model.files import UnusableFile
from lns_model.graph import Graph, Milp, build_graph
from lns_model.policy import Policy
from solver_adapters.lns.destroy import UNTRAINED, Destroy, Scored, Workbench
from solver_adapters.lns.greedy import descend
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.repair import Repairer
from solver_adapters.lns.search import Search
from solver_adapters.lns.start import NoStart, first_solution
from solver_adapters.problem import Problem

_SHIPPED = Path(str(files("engine") / "assets/policies"))

Method = Callable[[Workbench], Destroy]


def methods_named(names: list[str]) -> list[Method]:
    """`untrained` and `auto` each stand for several."""
    shipped = {f"shipped:{file.stem}": file for file in sorted(_SHIPPED.glob("*.safetensors"))}
    groups = {"auto": [*UNTRAINED, *shipped], "untrained": [*UNTRAINED]}

    @lru_cache(1)
    def graph_of(incumbent: Incumbent) -> Graph:
        return build_graph(Milp.like(whole(incumbent.problem)))

    def scored(policy: Policy, bench: Workbench) -> Destroy:
        return Scored(bench, lambda window: policy.log_scores(graph_of(bench.incumbent), window))

    def trained(name: str) -> Method:
        path = shipped.get(name) or Path(name)
        if not path.is_file():
            known = unknown("destroy method", name, [*groups, *groups["auto"]])
            raise InputError(f"{name}: no such file" if path.suffix else known)
        try:
            return partial(scored, Policy.load(path))
        except UnusableFile as error:
            raise InputError(str(error)) from error

    expanded = dict.fromkeys(each for name in names for each in groups.get(name, [name]))
    return [UNTRAINED.get(name) or trained(name) for name in expanded]


@contextmanager
def started(problem: Problem, record: Record, deadline: float, seed: int) -> Iterator[Workbench]:
    """At a greedily improved first solution. Raises `NoStart`."""
    incumbent = Incumbent(problem, first_solution(problem, deadline, record.best), record.add)
    incumbent.offer(descend(problem, incumbent.x, deadline))
    with Repairer() as repairer:
        yield Workbench(incumbent, repairer, default_rng(seed))


def solve(
    problem: Problem, methods: list[Method], record: Record, deadline: float, seed: int
) -> None:
    try:
        with started(problem, record, deadline, seed) as bench:
            search = Search(bench, methods)
            search.run(deadline)
            record.optimal, record.iterations = search.optimal, search.iterations
    except NoStart as reason:
        record.status = str(reason)
