"""The task `lns-destroy`: a large neighbourhood search, judged by its objective along the way."""

import base64
import hashlib
from dataclasses import replace
from importlib.metadata import version
from typing import Any, ClassVar, Self

from pydantic import Field

from agents.program import Output
from engine.graph.source import Source
from engine.lns.metrics import Contest
from engine.lns.policies import SHIPPED, policy_path, read_policy
from engine.scoring.instances import Instance
from engine.scoring.jobs import Outcome, Scorer
from engine.scoring.signature import DESTROY
from engine.scoring.station import Setup
from engine.settings import Split
from engine.tasks.base import Findings, Site, Summary
from engine.tasks.scored import Performance, ScorerSettings
from engine.tasks.timed import TimedTask
from lns_model.recipe import POLICY
from solver_adapters.destroy_features import POLICY_FEATURE


class DestroySettings(ScorerSettings):
    split: Split = Split(train=4, validation=4, test=5)
    policy: str | None = Field(default=None, min_length=1)
    work: int = Field(default=40_000, ge=1000, le=10**9)
    test_seconds: float = Field(default=10, gt=0, le=86_400)

    def resolved(self, source: Source) -> Self:
        policy = self.policy
        if policy and not policy.startswith("shipped:"):
            policy = source.resolve(("task", "policy"), policy)
        return super().resolved(source).model_copy(update={"policy": policy})


class Destroy(TimedTask):
    Settings = DestroySettings
    signature, probe = DESTROY, Scorer("def destroy(nblocking):\n    return -nblocking\n")
    rivals: ClassVar = {"random": Scorer(built_in=("random",))}
    nothing_to_do = "search: each has no solution, or no integer variable that is free"
    background = (
        "You are designing the destroy step of a large neighbourhood search for mixed-integer "
        "linear programs. The search holds a feasible solution. Your function scores each "
        "variable; some are drawn, the likelier the higher their scores; the others are fixed; "
        "and a solver looks for a better solution among those drawn. A good score frees variables "
        "that can improve the solution together. Scores are standardised, and act as logarithms "
        "of weights. Variables at their lower bound are drawn apart from the others. A variable's "
        "step is a change of one, away from where it stands."
    )
    how_judged = (
        "A function's fitness is its mean objective over a search of fixed work, in percent behind "
        "that of random neighbourhoods, over a set of similar instances. Lower is better, and "
        "below 0 beats chance."
    )
    output = Output("score", float, "the higher, the likelier the variable is freed")
    reference, measure = "the mean objective of random neighbourhoods", "primal integral"

    def __init__(self, settings: DestroySettings, site: Site) -> None:
        self._policy = b""
        if settings.policy:
            read_policy(path := policy_path(settings.policy, SHIPPED))
            self._policy = path.read_bytes()
        super().__init__(settings, site)
        self.features = tuple(f for f in self.features if f != POLICY_FEATURE or self._policy)
        self.plain = {"policy": Scorer(built_in=("policy",))} if self._policy else {}
        self.seconds = settings.test_seconds
        details = {"work": settings.work, "policy": base64.b64encode(self._policy).decode()}
        packages = tuple(f"{name}=={version(name)}" for name in ("scipy", "safetensors"))
        self._setup = Setup(self.signature, details, packages)

    def identity(self, settings: dict[str, Any]) -> dict[str, Any]:
        digest = hashlib.sha256(self._policy).hexdigest()[:16] if self._policy else None
        return super().identity(settings | {"policy": digest})

    def behaviour(self, result: Performance) -> tuple[str, dict[str, float]]:
        repairs = result.per_trial("steps")
        return f"The work lasts it for {repairs:.0f} repairs on average.", {"repairs": repairs}

    def findings(self, summary: Summary) -> Findings:
        findings = super().findings(summary)
        note = f"A timed search takes {self.seconds:g} s, from a greedy solution that all share."
        files = findings.files | ({POLICY: self._policy} if self._policy else {})
        return replace(findings, notes=[*findings.notes, note], files=files)

    async def _measures(self, instance: Instance, outcomes: list[Outcome]) -> list[float | None]:
        traces = {str(number): outcome.trace for number, outcome in enumerate(outcomes)}
        contest = Contest(traces, (await self._root(instance)).maximise)
        return [contest.integral(name, self.seconds) if traces[name] else None for name in traces]
