"""A branching rule steered by a scorer."""

from functools import cached_property
from typing import Any

import numpy as np
from pyscipopt import SCIP_BRANCHDIR, SCIP_RESULT, Branchrule

from solver_adapters.dive import Floats
from solver_adapters.ranking import Ranker, scores_of

BRANCHING_FEATURES = {
    "candsfrac": ("d", "fractional part of its LP value, strictly between 0 and 1"),
    "pscostdown": ("d", "estimated rise of the LP bound in the down child, from past branchings"),
    "pscostup": ("d", "estimated rise of the LP bound in the up child, from past branchings"),
    "obj": ("d", "its objective coefficient, for minimisation: negative means a gain"),
    "depth": ("i", "depth of this node; the root's is 0"),
    "nfrac": ("i", "number of fractional variables at this node"),
    "candsol": ("d", "its value in the current LP solution"),
    "nbranchdown": ("i", "number of down children made for it so far"),
    "nbranchup": ("i", "number of up children made for it so far"),
    "nlocksdown": ("i", "number of constraints that rounding it down may violate"),
    "nlocksup": ("i", "number of constraints that rounding it up may violate"),
    "avgsol": ("d", "its weighted mean value in the feasible solutions found so far"),
}
STANDARD_BRANCHING_FEATURES = tuple(BRANCHING_FEATURES)[:5]
_ABOVE_SCIPS_RULES = 1_000_000


class _Node:
    """The features of the candidates for branching."""

    def __init__(self, model: Any) -> None:
        variables, values, fractions, _, count, _ = model.getLPBranchCands()
        # Those of the highest branching priority come first, and only they may be chosen.
        self.variables, self.candsol = variables[:count], values[:count]
        self.candsfrac: Floats = np.array(fractions[:count])
        self.depth, self.nfrac = model.getDepth(), count
        self._model = model

    @cached_property
    def pscostdown(self) -> Floats:
        return self._unit_costs(SCIP_BRANCHDIR.DOWNWARDS) * self.candsfrac

    @cached_property
    def pscostup(self) -> Floats:
        return self._unit_costs(SCIP_BRANCHDIR.UPWARDS) * (1 - self.candsfrac)

    @property
    def obj(self) -> list[float]:
        return [variable.getObj() for variable in self.variables]

    @property
    def nbranchdown(self) -> list[int]:
        return [variable.getNBranchings(SCIP_BRANCHDIR.DOWNWARDS) for variable in self.variables]

    @property
    def nbranchup(self) -> list[int]:
        return [variable.getNBranchings(SCIP_BRANCHDIR.UPWARDS) for variable in self.variables]

    @property
    def nlocksdown(self) -> list[int]:
        return [variable.getNLocksDown() for variable in self.variables]

    @property
    def nlocksup(self) -> list[int]:
        return [variable.getNLocksUp() for variable in self.variables]

    @property
    def avgsol(self) -> list[float]:
        return [variable.getAvgSol() for variable in self.variables]

    def _unit_costs(self, direction: int) -> Floats:
        return np.array([self._model.getVarPseudocost(v, direction) for v in self.variables])


def branch_on_best(model: Any, ranker: Ranker, names: tuple[str, ...]) -> int:
    """Gives the index of the variable."""
    node = _Node(model)
    best = node.variables[scores_of(ranker, names, BRANCHING_FEATURES, node, node.nfrac).argmax()]
    model.branchVar(best)
    return int(best.getIndex())


class LPBranching(Branchrule):
    """Leaves nodes with no LP solution to SCIP."""

    def include_in(self, model: Any) -> None:
        model.includeBranchrule(self, "fathom", "evolved branching", _ABOVE_SCIPS_RULES, -1, 1.0)

    def branchexecps(self, allowaddcons: bool) -> Any:
        return {"result": SCIP_RESULT.DIDNOTRUN}

    def branchexecext(self, allowaddcons: bool) -> Any:
        return {"result": SCIP_RESULT.DIDNOTRUN}


class RankedBranching(LPBranching):
    def __init__(self, ranker: Ranker, names: tuple[str, ...]) -> None:
        self._ranker, self._names = ranker, names

    def branchexeclp(self, allowaddcons: bool) -> Any:
        branch_on_best(self.model, self._ranker, self._names)
        return {"result": SCIP_RESULT.BRANCHED}
