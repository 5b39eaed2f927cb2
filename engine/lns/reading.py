"""From a file to arrays."""

import gc
from collections.abc import Callable
from math import inf
from pathlib import Path

from engine.errors import InputError
from solver_adapters import reading
from solver_adapters.lns.greedy import checked, descend, feasible_corner
from solver_adapters.problem import Problem, Solution, require_milp


def read_problem(
    path: Path, on_solution: Callable[[Solution], None] | None = None, deadline: float = inf
) -> Problem:
    """`on_solution` hears at once of a feasible corner, and of a descent from it."""
    # Each row makes a few objects, none of them garbage yet.
    gc.disable()
    try:
        model = reading.read_model(reading.read_text(path), reading.name_and_format(path)[1])
        require_milp(model)
        if not (on_solution and (corner := feasible_corner(model))):
            return Problem.from_milp(model)
        on_solution(corner)
        problem = Problem.from_milp(model)
        on_solution(checked(model, descend(problem, corner.values, deadline)) or corner)
        return problem
    except reading.InstanceError as error:
        raise InputError(f"{path}: {error}") from error
    finally:
        gc.enable()
