"""One LP dive steered by a scorer: Algorithm 1 of LLM4Solver, in SCIP's probing mode.

Depends on PySCIPOpt and NumPy alone, so that it can be copied beside a scorer.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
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
# Each is the attribute of `_Step` with that name, and is computed only if a scorer asks for it.
EXTRA_FEATURES = {
    "depth": ("i", "number of variables rounded so far in this dive"),
    "nfrac": ("i", "number of fractional variables in the current LP solution"),
    "position": ("i", "its place among the integer variables; arbitrary, but fixed"),
    "colnorm": ("d", "Euclidean norm of its LP column"),
    "rootredcost": ("d", "its reduced cost in the root LP; the current one is always 0"),
    "avgsol": ("d", "mean of its LP values over this dive so far"),
    "lastmove": ("d", "change of its LP value in the last step"),
    "nactive": ("i", "number of its rows that the current bounds do not already satisfy"),
    "ntight": ("i", "number of its rows with no slack"),
    "slack": ("d", "mean slack of its rows, in units of its coefficient and capped at 1"),
    "ndual": ("i", "number of its rows with a non-zero dual value"),
    "dualnorm": ("d", "Euclidean norm of its coefficients times their rows' dual values"),
    "nrivals": ("i", "other fractional variables in its tight rows, counted once a row"),
    "rivalry": ("d", "sum over its tight rows of the largest fractional part of another variable"),
    "knapfit": (
        "d",
        "estimated gain, from -1 to 1, of rounding it up and not down, when the other variables of "
        "a knapsack row are rounded to fill that row best; 0 if it is in no such row",
    ),
}
ALL_FEATURES = FEATURES | EXTRA_FEATURES
PAPER = tuple(FEATURES)
_ZERO = 1e-7
# For `knapfit`. The two prices are shares of the objective, chosen on generated facility location.
_MOVE_PRICE, _SLACK_PRICE = 0.08, 0.7
_MOST_FRACTIONAL, _MOST_INTEGRAL, _MOST_CELLS = 44, 20, 4096


@cache
def row_type(names: tuple[str, ...]) -> np.dtype[np.void]:
    return np.dtype([(name, ALL_FEATURES[name][0]) for name in names])


ROW = row_type(PAPER)
_RAW_ROW = np.dtype((np.void, ROW.itemsize))

Table = NDArray[np.void]
Floats = NDArray[np.float64]
Scorer = Callable[[Table], Floats]
"""Takes one row per fractional variable; gives two rows, the scores and the round-up flags."""


class NotANumber(ValueError):
    """A scorer answered NaN, which cannot be ranked."""


def row_by_row(function: Callable[..., tuple[float, bool]]) -> Scorer:
    """Make a scorer of a trusted function of the features."""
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


class _Matrix:
    """The LP's rows and columns, and its non-zeros sorted by column."""

    def __init__(self, model: Any, integers: list[Any]) -> None:
        self.rows, self.columns = model.getLPRowsData(), model.getLPColsData()
        members = [[column.getLPPos() for column in row.getCols()] for row in self.rows]
        row = np.repeat(np.arange(len(members)), list(map(len, members)))
        column = np.array([j for js in members for j in js], int)
        value = np.array([a for r in self.rows for a in r.getVals()], float)
        order = np.flatnonzero(column >= 0)[column[column >= 0].argsort(kind="stable")]
        self.row, self.column, self.value = row[order], column[order], value[order]
        self.starts = self.column.searchsorted(np.arange(len(self.columns) + 1))
        constant = _each(self.rows, "getConstant")
        self.lhs = _each(self.rows, "getLhs") - constant
        self.rhs = _each(self.rows, "getRhs") - constant
        self.column_of = np.array([v.getCol().getLPPos() if v.isInLP() else -1 for v in integers])
        self.first_redcost = np.array([model.getColRedCost(c) for c in self.columns], float)

    def times(self, terms: Floats) -> Floats:
        """For each row, the sum of these terms, which are one for each non-zero."""
        return np.bincount(self.row, terms, len(self.rows)).astype(float)

    @cached_property
    def is_knapsack(self) -> NDArray[np.bool_]:
        """For each row: it has integer variables alone, and coefficients of different sizes."""
        size = np.zeros(len(self.rows))
        size[self.row] = abs(self.value)
        uneven = self.times(abs(abs(self.value) - size[self.row])) > _ZERO
        continuous = np.isin(self.column, self.column_of, invert=True).astype(float)
        return np.asarray(uneven & (self.times(continuous) == 0))


@dataclass
class _History:
    """LP values along a dive, for the features that look back."""

    total: Floats | float = 0.0
    last: Floats | None = None


class _Step:
    """The extra features of the fractional variables at one step."""

    def __init__(
        self, model: Any, lp: _Matrix, positions: list[int], rows: Table, depth: int, past: _History
    ) -> None:
        self._model, self._lp, self._past = model, lp, past
        self._fraction: Floats = rows["candsfrac"]
        self._columns = columns = lp.column_of[positions]
        self.position, self.depth, self.nfrac = positions, depth, len(positions)
        # The non-zeros of these variables, and whose each is.
        self._lengths = lengths = lp.starts[columns + 1] - lp.starts[columns]
        self._owner = np.repeat(np.arange(len(columns)), lengths)
        entries = (lp.starts[columns] - lengths.cumsum() + lengths)[self._owner]
        entries += np.arange(len(entries))
        self._row, self._value = lp.row[entries], lp.value[entries]

    @property
    def colnorm(self) -> Floats:
        return np.sqrt(self._sum(self._value**2))

    @property
    def rootredcost(self) -> Floats:
        redcost = self._lp.first_redcost[self._columns]
        return np.where(abs(redcost) > _ZERO, redcost, 0.0)

    @property
    def avgsol(self) -> Floats:
        self._past.total = total = self._past.total + self._x
        return total.take(self._columns) / (self.depth + 1)

    @property
    def lastmove(self) -> Floats:
        last, self._past.last = self._past.last, self._x
        return (self._x - (self._x if last is None else last)).take(self._columns)

    @property
    def nactive(self) -> Floats:
        lp = self._lp
        ends = [lp.value * _each(lp.columns, getter)[lp.column] for getter in ("getLb", "getUb")]
        least, most = lp.times(np.minimum(*ends)), lp.times(np.maximum(*ends))
        infinity = self._model.infinity()
        short = (least < lp.lhs - _ZERO) & (lp.lhs > -infinity)
        return self._sum((short | (most > lp.rhs + _ZERO) & (lp.rhs < infinity))[self._row])

    @property
    def ntight(self) -> Floats:
        return self._sum(self._tight)

    @property
    def slack(self) -> Floats:
        shares = np.clip(self._slack[self._row] / abs(self._value), 0, 1) * ~self._tight
        return self._sum(shares / self._lengths[self._owner])

    @property
    def ndual(self) -> Floats:
        return self._sum(abs(self._duals[self._row]) > _ZERO)

    @property
    def dualnorm(self) -> Floats:
        return np.sqrt(self._sum((self._value * self._duals[self._row]) ** 2))

    @property
    def nrivals(self) -> Floats:
        return self._sum((np.bincount(self._row)[self._row] - 1) * self._tight)

    @property
    def rivalry(self) -> Floats:
        fraction = self._fraction[self._owner]
        order = np.lexsort((fraction, self._row))
        row, ranked = self._row[order], fraction[order]
        top = row.searchsorted(row, side="right") - 1
        best_other = top - (top == np.arange(len(row)))
        others = np.empty(len(row))
        others[order] = ranked[best_other] * ((row[best_other] == row) & (best_other >= 0))
        return self._sum(others * self._tight)

    @property
    def knapfit(self) -> Floats:
        knapsacks = self._row[self._lp.is_knapsack[self._row]]
        gains = np.zeros(len(self._lp.columns))
        if len(knapsacks):
            row = int(np.bincount(knapsacks).argmax())
            columns, gain = _knapsack_gains(self._model, self._lp, row)
            gains[columns] = gain
        return gains.take(self._columns)

    @cached_property
    def _x(self) -> Floats:
        return _each(self._lp.columns, "getPrimsol")

    @cached_property
    def _duals(self) -> Floats:
        return _each(self._lp.rows, "getDualsol")

    @cached_property
    def _slack(self) -> Floats:
        lp = self._lp
        activity = lp.times(lp.value * self._x[lp.column])
        return np.minimum(activity - lp.lhs, lp.rhs - activity)

    @cached_property
    def _tight(self) -> NDArray[np.bool_]:
        return np.asarray(self._slack[self._row] < 10 * _ZERO)

    def _sum(self, terms: NDArray[Any]) -> Floats:
        return np.bincount(self._owner, terms, len(self._columns)).astype(float)


def _knapsack_gains(model: Any, lp: _Matrix, row: int) -> tuple[NDArray[np.intp], Floats]:
    """Some columns of this row, and for each how much cheaper it is to satisfy with that one up.

    The fractional variables may go either way, and those with the least reduced cost one unit off
    their bound. A choice pays those reduced costs, for each move, and for the slack it leaves.
    """
    entries = lp.row == row
    sign, need = (1, lp.lhs[row]) if lp.lhs[row] > -model.infinity() else (-1, -lp.rhs[row])
    columns = [lp.columns[j] for j in lp.column[entries]]
    weight = sign * lp.value[entries]
    x, lower, upper = (_each(columns, getter) for getter in ("getPrimsol", "getLb", "getUb"))
    redcost = np.array([model.getColRedCost(column) for column in columns], float)
    fractional = abs(x - x.round()) > _ZERO
    movable = np.flatnonzero(~fractional & (lower < upper))
    items = np.concatenate(
        [
            np.flatnonzero(fractional)[:_MOST_FRACTIONAL],
            movable[abs(redcost[movable]).argsort(kind="stable")[:_MOST_INTEGRAL]],
        ]
    )
    size = abs(_each([columns[i] for i in items], "getObjCoeff"))
    above = (x - np.minimum(np.floor(x + _ZERO), upper - 1))[items]
    # From here on an item is taken if it moves the way that helps the row.
    helps = np.sign(weight[items])
    taken = np.where(helps > 0, above, 1 - above)
    need -= weight @ x
    weight, share = abs(weight[items]), taken * fractional[items]
    cost = helps * redcost[items] + _MOVE_PRICE * size * (1 - 2 * taken)
    cost += _SLACK_PRICE * weight * (size @ share) / (weight @ share + _ZERO)
    gain = _cover_gains(weight, cost, need + weight @ taken) * helps / (size.mean() + _ZERO)
    return lp.column[entries][items], gain.clip(-1, 1)


def _cover_gains(weight: Floats, cost: Floats, need: float) -> Floats:
    """For each item, the least cost of reaching the weight `need` without it, less with it."""
    # A power of two keeps whole weights exact for as long as they fit in the table.
    scale = 2.0 ** math.floor(math.log2(_MOST_CELLS / max(need, _ZERO)))
    scale = min(scale, 1.0) if (weight == weight.round()).all() else scale
    cells = np.arange(max(math.ceil(need * scale - 1e-4), 0) + 1)
    rest = np.maximum(cells - np.minimum(weight * scale, len(cells)).astype(int)[:, None], 0)

    def cheapest(rest: NDArray[np.intp], cost: Floats) -> Floats:
        """By the number of items to choose from, and the weight to reach."""
        table = np.empty(rest.shape)
        table[0] = (cells > 0) * 1e3 * (abs(cost).sum() + 1)
        for item in range(len(table) - 1):
            np.minimum(table[item], table[item].take(rest[item]) + cost[item], out=table[item + 1])
        return table

    before, after = cheapest(rest, cost), cheapest(rest[::-1], cost[::-1])[::-1, ::-1]
    with_it = np.take_along_axis(before, rest, axis=1) + after
    return np.asarray((before + after).min(axis=1) - with_it.min(axis=1) - cost)


def _each(things: Sequence[Any], getter: str) -> Floats:
    values = map(getattr(type(things[0]), getter), things) if things else ()
    return np.fromiter(values, float, len(things))


class Diver:
    """Dives from the current LP of `model`. Create and use it inside a heuristic's callback.

    Below the root, pass the root's diver as `root`, for the features that refer to it.
    """

    def __init__(self, model: Any, heuristic: Any, root: "Diver | None" = None) -> None:
        self._model = model
        self._root = root
        self._heuristic = heuristic
        self._matrix: _Matrix | None = None
        variables = model.getVars(transformed=True)
        self._variables = [v for v in variables if v.vtype() != "CONTINUOUS"]
        # A model hands out one Python object per variable, and `id` is the fastest key.
        self._position = {id(v): i for i, v in enumerate(self._variables)}
        norm = math.hypot(*(v.getObj() for v in variables))
        lengths = Counter(col for row in model.getLPRowsData() for col in row.getCols())
        self._static = np.array([_root_row(v, norm, lengths) for v in self._variables], ROW)
        if root:
            self._static["rootsolval"] = root._static["rootsolval"]

    def prepare(self, features: tuple[str, ...]) -> None:
        """Read what these features need of the LP now. `dive` does so if nobody has."""
        if self._matrix or EXTRA_FEATURES.keys().isdisjoint(features):
            return
        self._matrix = matrix = _Matrix(self._model, self._variables)
        if self._root and (first := self._root._matrix):
            matrix.first_redcost[matrix.column_of] = first.first_redcost[first.column_of]

    def dive(
        self,
        scorer: Scorer,
        max_depth: int,
        max_lp_iterations: int,
        features: tuple[str, ...] = PAPER,
    ) -> Path:
        """Round the best-scoring variable and solve the LP again, until it is integral or cut off.

        Solutions found on the way go to the model.
        """
        model = self._model
        self.prepare(features)
        path, past = Path(), _History()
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
                asked = self._table(features, positions, rows, len(path.steps), past)
                best, up = _choose(scorer, asked)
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

    def _table(
        self, names: tuple[str, ...], positions: list[int], rows: Table, depth: int, past: _History
    ) -> Table:
        if names == PAPER:
            return rows
        step = self._matrix and _Step(self._model, self._matrix, positions, rows, depth, past)
        table = np.empty(len(rows), row_type(names))
        for name in names:
            table[name] = rows[name] if name in FEATURES else getattr(step, name)
        return table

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
    as_bytes = rows.view(np.dtype((np.void, rows.itemsize))).tolist()
    distinct = list(dict.fromkeys(as_bytes))
    answer = scorer(np.frombuffer(b"".join(distinct), rows.dtype))
    if math.isnan(answer.min()):
        raise NotANumber("the scorer returned NaN")
    best = int(answer[0].argmax())
    return as_bytes.index(distinct[best]), bool(answer[1, best])
