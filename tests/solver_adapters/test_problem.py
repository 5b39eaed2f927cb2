import math

import numpy as np
import pytest

from solver_adapters.problem import Infeasible, Problem
from solver_adapters.reading import InstanceError, read_model

MODEL = "max\n 2 x + 3 y + 10\nst\n x + y <= 4.5\n x - y >= -1\nbounds\n x <= 3\ngeneral\n x\nend"


def problem_of(text):
    return Problem.from_model(read_model(text.encode(), "lp"))


def verify(**values):
    problem = problem_of(MODEL)
    return problem.verify(np.array([values[name] for name in problem.names], float))


def test_the_objective_is_recomputed_with_its_offset():
    solution = verify(x=2 + 1e-9, y=2.5)
    assert solution.objective == 21.5
    assert solution.as_text() == "objective value: 21.5\nx 2.0\ny 2.5\n"


@pytest.mark.parametrize(
    ("x", "y", "reason"),
    [
        (math.nan, 1, "x is not finite"),
        (1, math.inf, "y is not finite"),
        (1.5, 1, "x is not integral"),
        (4, 0, "x is outside its bounds"),
        (1, -0.001, "y is outside its bounds"),
        (2, 2.501, "row 1 is violated"),
        (0, 2, "row 2 is violated"),
    ],
)
def test_a_false_solution_is_refused(x, y, reason):
    with pytest.raises(Infeasible, match=reason):
        verify(x=x, y=y)


def test_a_solution_of_the_wrong_length_is_refused():
    with pytest.raises(Infeasible, match="3 values for 2"):
        problem_of(MODEL).verify(np.zeros(3))


@pytest.mark.parametrize(
    ("sections", "cause"),
    [
        ("sos\n s: S1:: x:1 y:2", "SOS1"),
        (" i: z = 1 -> x + y <= 1\nbinary\n z", "indicator"),
        (" q: [ x * y ] <= 1", "quadratic"),
        ("bounds\n 1 <= x <= 3\nsemi-continuous\n x", "semicontinuous"),
    ],
)
def test_what_cannot_be_verified_is_refused_by_name(sections, cause):
    with pytest.raises(InstanceError, match=cause):
        problem_of(f"max\n x + y\nst\n x + y <= 4\n{sections}\nend\n")
