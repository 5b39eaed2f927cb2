"""The task `branching`: a whole solve, judged by the work that it takes."""

from dataclasses import replace
from typing import ClassVar

from agents.program import Output
from engine.runs.sharing import Sharing
from engine.scoring.instances import Instance
from engine.scoring.jobs import Outcome, Scorer
from engine.scoring.signature import BRANCHING
from engine.settings import ScorerLimits, Seconds, Split
from engine.tasks.base import Site
from engine.tasks.scored import Performance, ScorerSettings
from engine.tasks.timed import TimedTask

_DEFAULT = Scorer(built_in=("default",))
_PSEUDOCOST = Scorer(
    "def branch(pscostdown, pscostup):\n    return max(pscostdown, 1e-06) * max(pscostup, 1e-06)\n"
)
_MOST_OVER_DEFAULT = 3


class _Limits(ScorerLimits):
    scorer_seconds: Seconds = 60


class BranchingSettings(ScorerSettings):
    split: Split = Split(train=8, validation=4, test=12)
    limits: _Limits = _Limits()


class Branching(TimedTask):
    Settings = BranchingSettings
    signature, probe = BRANCHING, _PSEUDOCOST
    rivals: ClassVar = {"scip:default": _DEFAULT}
    nothing_to_do = (
        "branch on: SCIP settles each at its root, or that takes longer than "
        "task.limits.solver_seconds"
    )
    background = (
        "You are designing a branching rule for SCIP, a solver for mixed-integer linear programs. "
        "At each node of the search tree, your function scores each integer variable whose LP "
        "value is fractional, and the solver splits the node on the one with the highest score. A "
        "good choice raises the LP bound of both children, so that the tree stays small. There is "
        "no strong branching: a variable that has not been branched on has the mean of the "
        "others' costs for each unit of change."
    )
    how_judged = (
        "A function's fitness is the work of a whole solve, in LP iterations and nodes, in percent "
        "above that of SCIP's own rule, as a mean over similar instances. Lower is better, and "
        f"below 0 beats SCIP. A solve that takes {_MOST_OVER_DEFAULT} times SCIP's counts as 200."
    )
    output = Output("score", float, "the solver branches on the variable with the highest score")
    reference, measure = "SCIP's default rule", "seconds"

    def __init__(self, settings: BranchingSettings, site: Site) -> None:
        super().__init__(settings, site)
        self.plain, self.seconds = {"pseudocost product": _PSEUDOCOST}, 1.0
        self._defaults: Sharing[Instance, Outcome] = Sharing()

    def behaviour(self, result: Performance) -> tuple[str, dict[str, float]]:
        nodes, iterations = result.per_trial("steps"), result.per_trial("lp_iterations")
        text = (
            f"It finishes on {result.solved} of {len(result.gaps)} instances, and takes "
            f"{nodes:.0f} nodes and {iterations:.0f} LP iterations on average."
        )
        return text, {"nodes": nodes, "iterations": iterations}

    async def _trial(self, scorer: Scorer, instance: Instance, other_lp: str = "") -> Outcome:
        """A rule is stopped at a multiple of the work of SCIP's own."""
        trial = super()._trial
        default = await self._defaults.of(instance, lambda: trial(_DEFAULT, instance))
        if scorer == _DEFAULT or default.measure is None:
            return default
        return await trial(
            replace(scorer, most_work=_MOST_OVER_DEFAULT * default.measure), instance
        )

    async def _measures(self, instance: Instance, outcomes: list[Outcome]) -> list[float | None]:
        return [outcome.trace[-1][0] if outcome.trace else None for outcome in outcomes]
