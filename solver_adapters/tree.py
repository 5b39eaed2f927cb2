"""Diving inside a whole branch-and-bound solve."""

import sys
from collections.abc import Sequence
from itertools import cycle
from random import Random
from typing import Any

from pyscipopt import SCIP_HEURTIMING, SCIP_LPSOLSTAT, SCIP_RESULT, Heur

from solver_adapters.dive import Diver, Scorer
from solver_adapters.settings import SCIP_DIVERS

Member = tuple[Scorer, tuple[str, ...]]
"""A scorer, and the features that it takes."""

_PRIORITY = -1_000_000
"""Just ahead of SCIP's own divers."""
_USUAL_FREQUENCY = 10
_MAX_DEPTH = 10_000
_ROOT_ITERATIONS = 100_000
# Below the root, SCIP's divers keep to this share of the nodes' LP iterations, plus an offset.
_ITERATION_SHARE, _ITERATION_OFFSET = 0.05, 1000


class _Divers(Heur):
    def __init__(self, members: Sequence[Member], frequency: int, offset: int) -> None:
        self._members = members
        self._depths = range(offset, sys.maxsize, frequency) if frequency else [offset]
        self.heurinitsol()

    def heurinitsol(self) -> None:
        """After a restart, the variables are others."""
        self._root: Diver | None = None
        self._turns = cycle(self._members)
        self._iterations = 0

    def heurexec(self, heurtiming: Any, nodeinfeasible: bool) -> Any:
        model, found = self.model, self.model.getNBestSolsFound()
        solved = not nodeinfeasible and model.getLPSolstat() == SCIP_LPSOLSTAT.OPTIMAL
        if not (solved and model.getNLPBranchCands()):
            return {"result": SCIP_RESULT.DIDNOTRUN}
        due = model.getDepth() in self._depths
        left = int(_ITERATION_SHARE * model.getNNodeLPIterations()) + _ITERATION_OFFSET
        left -= self._iterations
        if not self._root:
            self._root = root = Diver(model, self)
            root.prepare(tuple(name for _, features in self._members for name in features))
            for scorer, features in self._members if due else ():
                root.dive(scorer, _MAX_DEPTH, _ROOT_ITERATIONS, features)
        elif due and left >= _ITERATION_OFFSET:
            # Cuts come and go, so the LP is read again at each node.
            scorer, features = next(self._turns)
            path = Diver(model, self, self._root).dive(scorer, _MAX_DEPTH, left, features)
            self._iterations += path.lp_iterations
        else:
            return {"result": SCIP_RESULT.DIDNOTRUN}
        improved = model.getNBestSolsFound() > found
        return {"result": SCIP_RESULT.FOUNDSOL if improved else SCIP_RESULT.DIDNOTFIND}


def include_divers(model: Any, members: Sequence[Member], frequency: int, offset: int) -> None:
    """Dive at the depths `offset + k * frequency`: all members at the root, in turn below it."""
    # It is called at every node, because it must see the root even if it does not dive there.
    divers, timing = _Divers(members, frequency, offset), SCIP_HEURTIMING.AFTERLPNODE
    model.includeHeur(divers, "fathom", "evolved diving", "F", _PRIORITY, timingmask=timing)


def sample_tuned_scip(model: Any, rng: Random) -> dict[str, int]:
    """One draw of LLM4Solver's "tuned SCIP" (appendix D.1), from a model with its defaults."""
    parameters = {}
    for diver in SCIP_DIVERS.values():
        frequency, offset = (f"heuristics/{diver}/{key}" for key in ("freq", "freqofs"))
        usual = max(model.getParam(frequency), _USUAL_FREQUENCY)  # Some are off by default.
        parameters[frequency] = rng.choice((-1, usual // 2, usual, 2 * usual))
        parameters[offset] = rng.choice((0, model.getParam(offset)))
    return parameters
