"""One search, from the file to a verified solution."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.resources import files
from pathlib import Path

from numpy.random import default_rng

from engine.errors import InputError, unknown
from lns_model.files import UnusableFile
from lns_model.graph import Milp
from lns_model.policy import Policy
from solver_adapters import reading
from solver_adapters.lns.destroy import UNTRAINED, Destroy, Scored, Workbench
from solver_adapters.lns.incumbent import Incumbent
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.repair import Repairer
from solver_adapters.lns.search import Search
from solver_adapters.lns.start import NoStart, descend, first_solution
from solver_adapters.problem import Problem, Solution

AUTO = "auto"
_SHIPPED = Path(str(files("engine") / "assets/policies"))

Method = Callable[[Workbench], Destroy]


@dataclass
class Record:
    """What a search has achieved so far. It is whole at any moment, so Ctrl-C loses nothing."""

    began: float
    on_better: Callable[[Solution], None] = lambda _: None
    status: str = "no_solution"
    best: Solution | None = None
    optimal: bool = False
    iterations: int = 0
    trace: list[tuple[float, float]] = field(default_factory=list)

    def add(self, solution: Solution) -> None:
        self.best, self.status = solution, "solved"
        self.trace.append((time.monotonic() - self.began, solution.objective))
        self.on_better(solution)


def read_problem(path: Path) -> Problem:
    try:
        model = reading.read_model(reading.read_text(path), reading.name_and_format(path)[1])
        return Problem.from_model(model)
    except reading.InstanceError as error:
        raise InputError(f"{path}: {error}") from error


def methods_named(names: list[str]) -> list[Method]:
    """`auto` stands for all the untrained methods."""
    expanded = (each for name in names for each in (UNTRAINED if name == AUTO else [name]))
    return [
        UNTRAINED.get(name) or partial(_scored, _policy(name)) for name in dict.fromkeys(expanded)
    ]


@contextmanager
def started(problem: Problem, record: Record, deadline: float, seed: int) -> Iterator[Workbench]:
    """At a greedily improved first solution. Raises `NoStart`."""
    incumbent = Incumbent(problem, first_solution(problem, deadline), record.add)
    incumbent.offer(descend(incumbent, deadline))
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


def _scored(policy: Policy, bench: Workbench) -> Destroy:
    return Scored(bench, policy.on(Milp.like(whole(bench.incumbent.problem))))


def _policy(name: str) -> Policy:
    shipped = {f"shipped:{file.stem}": file for file in _SHIPPED.glob("*.safetensors")}
    path = shipped.get(name) or Path(name)
    if not path.is_file():
        known = unknown("destroy method", name, [AUTO, *UNTRAINED, *shipped])
        raise InputError(f"{name}: no such file" if path.suffix else known)
    try:
        return Policy.load(path)
    except UnusableFile as error:
        raise InputError(str(error)) from error
