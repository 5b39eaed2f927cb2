"""The paper's protocol: presolve, solve the root LP with no cuts or heuristics, then hand over."""

from collections.abc import Callable
from typing import Any

from pyscipopt import SCIP_HEURTIMING, SCIP_LPSOLSTAT, SCIP_PARAMSETTING, SCIP_RESULT, Heur

from solver_adapters.settings import LP_SETTINGS, SCIP_DIVERS

_FIRST, _LAST = 10**8, -(10**8)


class _Hook(Heur):
    """A heuristic that only calls back, at the moment when SCIP runs its own divers."""

    def __init__(self, callback: Callable[[Any], None]) -> None:
        self.callback = callback
        self.error: BaseException | None = None

    def heurexec(self, heurtiming: Any, nodeinfeasible: bool) -> Any:
        try:
            self.callback(self)
        except BaseException as error:  # PySCIPOpt would print it and carry on.
            self.error = error
            self.model.interruptSolve()
        return {"result": SCIP_RESULT.DIDNOTRUN}


def solve_root(model: Any, lp: str, at_root: Callable[[Any], None]) -> None:
    """Solve up to the root LP and call `at_root(heuristic)`, if there is anything to dive on.

    SCIP stops before it branches. `at_root` is not called if presolving or the LP settles the
    instance.
    """
    model.setHeuristics(SCIP_PARAMSETTING.OFF)
    model.setSeparating(SCIP_PARAMSETTING.OFF)
    model.setParams(
        {"limits/nodes": 1, "limits/maxsol": 1, "misc/catchctrlc": False, **LP_SETTINGS[lp]}
    )
    called = False

    def first(heuristic: Any) -> None:
        nonlocal called
        fractional = model.getLPSolstat() == SCIP_LPSOLSTAT.OPTIMAL and model.getNLPBranchCands()
        if fractional and not called:
            called = True
            at_root(heuristic)

    def last(_: Any) -> None:
        if called:
            model.interruptSolve()

    hooks = {_FIRST: _Hook(first), _LAST: _Hook(last)}
    for priority, hook in hooks.items():
        timing = SCIP_HEURTIMING.AFTERLPNODE
        model.includeHeur(hook, f"hook{priority}", "", "h", priority, timingmask=timing)
    model.optimize()
    for hook in hooks.values():
        if hook.error:
            raise hook.error


def enable_scip_diver(model: Any, name: str) -> None:
    """Called from `at_root`: SCIP runs this diver of its own as soon as `at_root` returns."""
    heuristic = SCIP_DIVERS[name]
    model.setParams({f"heuristics/{heuristic}/freq": 1, f"heuristics/{heuristic}/freqofs": 0})
