"""From a file to arrays."""

import gc
from collections.abc import Callable
from pathlib import Path

from engine.errors import InputError
from solver_adapters import reading
from solver_adapters.lns.corners import feasible_corner
from solver_adapters.problem import Problem, Solution, require_milp


def read_problem(path: Path, on_solution: Callable[[Solution], None] | None = None) -> Problem:
    """`on_solution` hears of a feasible corner as soon as SCIP has read the file."""
    # Each row makes a few objects, none of them garbage yet.
    gc.disable()
    try:
        model = reading.read_model(reading.read_text(path), reading.name_and_format(path)[1])
        if on_solution:
            require_milp(model)
            if corner := feasible_corner(model):
                on_solution(corner)
        return Problem.from_model(model)
    except reading.InstanceError as error:
        raise InputError(f"{path}: {error}") from error
    finally:
        gc.enable()
