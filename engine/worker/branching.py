"""A solve with SCIP's defaults, paused at its first branching. A trial is the rest of it."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

from pyscipopt import SCIP_RESULT

from engine.worker.warm import WarmInstance, digest_of, watched
from sandbox.frames import Header
from solver_adapters.branching import LPBranching, branch_on_best

_ITERATIONS_PER_NODE = 100
"""What its propagation, conflict analysis and heuristics take, measured on auctions."""


class _Hook(LPBranching):
    def __init__(self, branch: Callable[[], bool]) -> None:
        self._branch = branch

    def branchexeclp(self, allowaddcons: bool) -> Any:
        return {"result": SCIP_RESULT.BRANCHED if self._branch() else SCIP_RESULT.DIDNOTRUN}


class Warm(WarmInstance):
    def _serve(self) -> None:
        self._model.setParam("misc/catchctrlc", False)
        _Hook(self._branch).include_in(self._model)
        self._began, self._choices = time.perf_counter(), list[int]()
        with ExitStack() as self._held:
            self._model.optimize()
        seconds = time.perf_counter() - self._began
        if not self._in_fork:
            self._serve_settled({"trial": {"measure": 1.0, "trace": [(seconds, 0)]}})
        facts: Header = {
            "path": digest_of(self._choices),
            "steps": self._model.getNTotalNodes(),
            "lp_iterations": self._iterations(),
            "ranges": self._survey.ranges() if self._choices else {},
        }
        if self._model.getStatus() == "optimal":
            trace = [(seconds, self._model.getObjVal())] if self._trial["seconds"] else []
            self._report({"trial": facts | {"measure": self._work(), "trace": trace}})
        else:
            message = "it needed too much work, or there is no optimum"
            self._send({"status": "no_solution", "message": message, "trial": facts})

    def _branch(self) -> bool:
        """False leaves it to SCIP."""
        with self._faults_end_the_fork():
            if not self._in_fork:
                self._pause()
            if "built_in" in self._trial:
                return False
            if self._work() > self._trial["most_work"]:
                self._model.interruptSolve()
            self._choices.append(branch_on_best(self._model, self._ranker, self._features))
        return True

    def _pause(self) -> None:
        root_seconds = time.perf_counter() - self._began
        self._send({"fractional": True})
        self._trial = self._next_trial()
        self._began = time.perf_counter() - root_seconds
        if "built_in" not in self._trial:
            cell = self._held.enter_context(self._cell(self._trial))
            self._ranker, self._features, self._survey = watched(cell, self._trial)

    def _iterations(self) -> int:
        return int(self._model.getNLPIterations() + self._model.getNStrongbranchLPIterations())

    def _work(self) -> float:
        return float(self._iterations() + _ITERATIONS_PER_NODE * self._model.getNTotalNodes())
