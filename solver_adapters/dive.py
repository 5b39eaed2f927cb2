"""One LP dive steered by a scorer: Algorithm 1 of LLM4Solver, in SCIP's probing mode.

Depends on PySCIPOpt and NumPy alone, so that it can be copied beside a scorer.
"""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pyscipopt import SCIP_LPSOLSTAT

# Table 8 of the paper, in its order. A type is a code that NumPy and `struct` both know.
FEATURES = {
    "mayrounddown": ("?", "rounding the variable down can violate no constraint"),
    "mayroundup": ("?", "rounding the variable up can violate no constraint"),
    "candsfrac": ("d", "fractional part of its LP value, strictly between 0 and 1"),
    "candsol": ("d", "its value in the current LP solution"),
    "nlocksdown": ("i", "number of constraints that rounding it down may violate"),
    "nlocksup": ("i", "number of constraints that rounding it up may violate"),
    "obj": ("d", "its objective coefficient, for minimisation: negative means a gain"),
    "objnorm": ("d", "Euclidean norm of the whole objective vector"),
    "pscostdown": ("d", "estimated worsening of the LP objective if it is rounded down"),
    "pscostup": ("d", "estimated worsening of the LP objective if it is rounded up"),
    "rootsolval": ("d", "its value in the root LP solution"),
    "nNonz": ("i", "number of non-zero entries in its LP column"),
    "isBinary": ("?", "it is a 0/1 variable"),
}
ROW = np.dtype([(name, code) for name, (code, _) in FEATURES.items()])
_RAW_ROW = np.dtype((np.void, ROW.itemsize))
ROW_FORMAT = "=" + "".join(code for code, _ in FEATURES.values())

Table = NDArray[np.void]
Floats = NDArray[np.float64]
Scorer = Callable[[Table], Floats]
"""Takes one `ROW` per fractional variable; gives two rows, the scores and the round-up flags."""


class NotANumber(ValueError):
    """A scorer answered NaN, which cannot be ranked."""


def row_by_row(function: Callable[..., tuple[float, bool]]) -> Scorer:
    """Make a scorer of a trusted function of the 13 features."""
    return lambda rows: np.array(list(zip(*starmap(function, rows.tolist()), strict=True)), float)


@dataclass
class Path:
    """What a dive did."""

    steps: list[tuple[int, bool]] = field(default_factory=list)
    """Position of each variable that was rounded, and whether up."""
    lp_iterations: int = 0


class Pseudocosts:
    """SCIP's pseudocost rule, kept here because SCIP ignores updates made from Python in probing.

    The cost of a unit change is the mean seen for that variable and direction, else the mean
    over all variables in that direction, else 1.
    """

    def __init__(self, model: Any) -> None:
        self._least_change = model.getParam("numerics/pseudocosteps")
        self._least_loss = model.getParam("numerics/pseudocostdelta")
        self._seen: tuple[dict[int, list[float]], ...] = ({}, {})
        self._total = [0.0, 0.0]
        self._count = [0, 0]

    def update(self, position: int, change: float, loss: float) -> None:
        up = change > 0
        cost = (loss + self._least_loss) / max(abs(change), self._least_change)
        self._seen[up].setdefault(position, []).append(cost)
        self._total[up] += cost
        self._count[up] += 1

    def of(self, positions: list[int], up: bool) -> Floats | float:
        """Cost per unit for each of these variables."""
        seen = self._seen[up]
        overall = self._total[up] / self._count[up] if seen else 1.0
        # A binary never comes back once rounded, so most steps need no look-up at all.
        if seen.keys().isdisjoint(positions):
            return overall
        return np.array([sum(seen[p]) / len(seen[p]) if p in seen else overall for p in positions])


class Diver:
    """Dives from the root LP of `model`. Create and use it inside a heuristic's callback."""

    def __init__(self, model: Any, heuristic: Any) -> None:
        self._model = model
        self._heuristic = heuristic
        variables = model.getVars(transformed=True)
        self._variables = [v for v in variables if v.vtype() != "CONTINUOUS"]
        # A model hands out one Python object per variable, and `id` is the fastest key.
        self._position = {id(v): i for i, v in enumerate(self._variables)}
        norm = math.hypot(*(v.getObj() for v in variables))
        lengths = Counter(col for row in model.getLPRowsData() for col in row.getCols())
        self._static = np.array([_root_row(v, norm, lengths) for v in self._variables], ROW)

    def root_features(self) -> Table:
        """The rows that a scorer is given at the first step."""
        return self._candidates(Pseudocosts(self._model))[1]

    def dive(self, scorer: Scorer, max_depth: int, max_lp_iterations: int) -> Path:
        """Round the best-scoring variable and solve the LP again, until it is integral or cut off.

        Solutions found on the way go to the model.
        """
        model = self._model
        path = Path()
        pseudocosts = Pseudocosts(model)
        start = model.getNLPIterations()
        stop = start + max_lp_iterations
        model.startProbing()
        try:
            # LP values cannot be read in probing until its LP has been solved once.
            solved = self._solve(stop)
            while solved:
                positions, rows = self._candidates(pseudocosts)
                self._try_rounding(positions, rows)
                # A solution just found may have cut this very LP off.
                finished = not positions or model.getLPSolstat() != SCIP_LPSOLSTAT.OPTIMAL
                if finished or len(path.steps) >= max_depth:
                    break
                best, up = _choose(scorer, rows)
                value = float(rows["candsol"][best])
                solved = self._step(positions[best], value, up, stop, pseudocosts, path)
        finally:
            path.lp_iterations = model.getNLPIterations() - start
            model.endProbing()
        return path

    def _candidates(self, pseudocosts: Pseudocosts) -> tuple[list[int], Table]:
        variables, values = self._model.getLPBranchCands()[:2]
        positions = list(map(self._position.__getitem__, map(id, variables)))
        # NumPy copies whole rows of bytes far faster than it copies field by field.
        rows = self._static.view(_RAW_ROW).take(positions).view(ROW)
        rows["candsol"] = value = np.fromiter(values, float, len(values))
        rows["candsfrac"] = fraction = value - np.floor(value)
        rows["pscostdown"] = fraction * pseudocosts.of(positions, up=False)
        rows["pscostup"] = (1.0 - fraction) * pseudocosts.of(positions, up=True)
        return positions, rows

    def _try_rounding(self, positions: list[int], rows: Table) -> None:
        """Offer the LP solution, if every fractional variable has a side with no locks."""
        model = self._model
        down, up = rows["mayrounddown"], rows["mayroundup"]
        if not (down | up).all():
            return
        values, costs = rows["candsol"], rows["obj"]
        rounded = np.floor(values) + (up & ~(down & (costs >= 0)))
        if model.getLPObjVal() + (costs * (rounded - values)).sum() >= model.getUpperbound():
            return
        solution = model.createSol(self._heuristic, initlp=True)
        for position, value in zip(positions, rounded.tolist(), strict=True):
            model.setSolVal(solution, self._variables[position], value)
        # Rounding away from the locks cannot break a bound or an LP row.
        model.trySol(
            solution,
            printreason=False,
            checkbounds=False,
            checkintegrality=False,
            checklprows=False,
        )

    def _step(
        self, position: int, value: float, up: bool, stop: int, costs: Pseudocosts, path: Path
    ) -> bool:
        """Round one variable, the other way if that is cut off. True if the dive can go on."""
        model = self._model
        before = model.getLPObjVal()
        depth = model.getProbingDepth()
        for direction in (up, not up):
            bound = math.ceil(value) if direction else math.floor(value)
            if self._bound(self._variables[position], bound, direction) and self._solve(stop):
                costs.update(position, bound - value, max(model.getLPObjVal() - before, 0.0))
                path.steps.append((position, direction))
                return True
            model.backtrackProbing(depth)
        return False

    def _bound(self, variable: Any, bound: int, up: bool) -> bool:
        """Open a node with this bound and propagate it. False if it is infeasible."""
        model = self._model
        # Conflict analysis of a failed sibling may have tightened the domain meanwhile.
        lower, upper = variable.getLbLocal(), variable.getUbLocal()
        if bound > upper if up else bound < lower:
            return False
        model.newProbingNode()
        if up and bound > lower:
            model.chgVarLbProbing(variable, bound)
        elif not up and bound < upper:
            model.chgVarUbProbing(variable, bound)
        return not model.propagateProbing(0)[0]

    def _solve(self, stop: int) -> bool:
        model = self._model
        iterations_left = stop - model.getNLPIterations()
        if iterations_left <= 0:
            return False
        error, cutoff = model.solveProbingLP(iterations_left)
        return not (error or cutoff) and model.getLPSolstat() == SCIP_LPSOLSTAT.OPTIMAL


def _root_row(variable: Any, objnorm: float, lengths: Counter[Any]) -> tuple[float, ...]:
    known = {
        "mayrounddown": variable.varMayRound("down"),
        "mayroundup": variable.varMayRound("up"),
        "nlocksdown": variable.getNLocksDown(),
        "nlocksup": variable.getNLocksUp(),
        "obj": variable.getObj(),
        "objnorm": objnorm,
        "rootsolval": variable.getLPSol(),
        "nNonz": lengths[variable.getCol()] if variable.isInLP() else 0,
        "isBinary": variable.isBinary(),
    }
    return tuple(known.get(name, 0.0) for name in FEATURES)


def _choose(scorer: Scorer, rows: Table) -> tuple[int, bool]:
    """The highest score wins, the first on a tie. So a row that repeats need not be scored."""
    as_bytes = rows.view(_RAW_ROW).tolist()
    distinct = list(dict.fromkeys(as_bytes))
    answer = scorer(np.frombuffer(b"".join(distinct), ROW))
    if math.isnan(answer.min()):
        raise NotANumber("the scorer returned NaN")
    best = int(answer[0].argmax())
    return as_bytes.index(distinct[best]), bool(answer[1, best])
