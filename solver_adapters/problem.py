"""An instance as arrays, to check a solution without trusting whoever found it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from solver_adapters.reading import InstanceError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TOLERANCE = 1e-6
_CONSTRAINT_KINDS = {
    "nonlinear": "quadratic or nonlinear terms",
    "bounddisjunction": "semicontinuous variables",
}

Floats = NDArray[np.float64]


class Infeasible(ValueError):
    """A claimed solution is none, and why."""


@dataclass(frozen=True)
class Solution:
    """A point shown to be feasible."""

    objective: float
    values: Floats
    names: list[str]

    def as_text(self) -> str:
        """In SCIP's `.sol` format."""
        pairs = zip(self.names, self.values.tolist(), strict=True)
        lines = (f"{name} {value!r}\n" for name, value in pairs if value)
        return f"objective value: {self.objective!r}\n{''.join(lines)}"


@dataclass(frozen=True)
class Problem:
    """Optimise `costs @ x + offset` with `lhs <= matrix @ x <= rhs` and `lower <= x <= upper`."""

    names: list[str]
    maximise: bool
    costs: Floats
    offset: float
    lower: Floats
    upper: Floats
    integer: NDArray[np.bool_]
    entries: tuple[Floats, NDArray[np.intp], NDArray[np.intp]]
    """The matrix, row by row: its values, their columns, and where each row starts."""
    lhs: Floats
    rhs: Floats

    @classmethod
    def from_model(cls, model: Any) -> Self:
        """Columns are in the order of `model.getVars()`."""
        require_milp(model)
        return cls.from_milp(model)

    @classmethod
    def from_milp(cls, model: Any) -> Self:
        """Of a model that has passed `require_milp`."""
        variables, constraints = model.getVars(), model.getConss()
        lower, upper = bounds_of(model)
        return cls(
            names=[v.name for v in variables],
            maximise=model.getObjectiveSense() == "maximize",
            costs=np.array([v.getObj() for v in variables]),
            offset=model.getObjoffset(),
            lower=lower,
            upper=upper,
            integer=np.array([v.vtype() in ("BINARY", "INTEGER") for v in variables]),
            entries=_entries(model, variables, constraints),
            lhs=_floats(model, map(model.getLhs, constraints)),
            rhs=_floats(model, map(model.getRhs, constraints)),
        )

    @cached_property
    def matrix(self) -> "csr_array":
        # Not at the top, so that a search has a good solution before SciPy is loaded.
        from scipy.sparse import csr_array

        return csr_array(self.entries, (len(self.lhs), len(self.names)))

    @property
    def megabytes(self) -> float:
        """Roughly what it takes in memory."""
        return float(16 * len(self.entries[0]) + 24 * len(self.lhs) + 100 * len(self.names)) / 2**20

    def verify(self, values: Floats) -> Solution:
        """Show that `values` is feasible and compute its objective, or raise `Infeasible`."""
        if values.shape != self.costs.shape:
            raise Infeasible(f"{values.size} values for {self.costs.size} variables")
        if not np.isfinite(values).all():
            raise Infeasible(f"{self.names[np.isfinite(values).argmin()]} is not finite")
        snapped = np.where(self.integer, values.round(), values)
        fractional = abs(snapped - values) > TOLERANCE
        if fractional.any():
            raise Infeasible(f"{self.names[fractional.argmax()]} is not integral")
        # Exact integers are preferred, but beside a big-M the last digit can hold a row together.
        for point in (snapped, values):
            if not (violation := self._violation(point)):
                return Solution(float((self.costs * point).sum() + self.offset), point, self.names)
        raise Infeasible(violation)

    def _violation(self, point: Floats) -> str | None:
        if (outside := _outside(point, self.lower, self.upper)).any():
            return f"{self.names[outside.argmax()]} is outside its bounds"
        if (outside := _outside(self.matrix @ point, self.lhs, self.rhs)).any():
            return f"row {outside.argmax() + 1} is violated"
        return None


def require_milp(model: Any) -> None:
    """Raise `InstanceError` unless the model has variables and only linear constraints."""
    if not model.getNVars():
        raise InstanceError("SCIP finds no variable in it")
    try:
        [variable.name for variable in model.getVars()]
    except UnicodeDecodeError:
        raise InstanceError("a variable's name is not UTF-8; save the file as UTF-8") from None
    if kinds := sorted({c.getConshdlrName() for c in model.getConss()} - {"linear"}):
        found = ", ".join(_CONSTRAINT_KINDS.get(kind, f"{kind} constraints") for kind in kinds)
        raise InstanceError(f"it has {found}, and Fathom takes linear constraints only")


def bounds_of(model: Any) -> tuple[Floats, Floats]:
    variables = model.getVars()
    lower = _floats(model, (v.getLbOriginal() for v in variables))
    return lower, _floats(model, (v.getUbOriginal() for v in variables))


def _entries(model: Any, variables: list[Any], constraints: list[Any]) -> Any:
    index = type(variables[0]).getIndex
    indices = np.fromiter(map(index, variables), np.intp)
    column = np.empty(indices.max() + 1, np.intp)
    column[indices] = np.arange(len(variables))
    members = list(map(model.getConsVars, constraints))
    starts = np.fromiter(chain([0], map(len, members)), np.intp).cumsum()
    columns = column[np.fromiter(map(index, chain.from_iterable(members)), np.intp, starts[-1])]
    values = chain.from_iterable(map(model.getConsVals, constraints))
    return np.fromiter(values, float, starts[-1]), columns, starts


def _floats(model: Any, numbers: Iterable[float]) -> Floats:
    array = np.fromiter(numbers, float)
    return np.where(abs(array) >= model.infinity(), np.copysign(np.inf, array), array)


def _outside(values: Floats, lower: Floats, upper: Floats) -> NDArray[np.bool_]:
    """By SCIP's rule: the tolerance is absolute up to 1 and relative above."""
    slack = TOLERANCE * np.maximum(1.0, abs(values))
    return ~(np.isfinite(values) & (values >= lower - slack) & (values <= upper + slack))
