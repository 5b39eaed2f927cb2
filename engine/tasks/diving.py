"""The task `diving`: one dive from the root LP, judged by the solution that it finds."""

import asyncio
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from engine.candidate import Candidate
from engine.errors import unknown
from engine.graph.source import GraphError, Source
from engine.graph.validation import instances_at
from engine.runs.folder import BEST, BEST_SET, FRONT
from engine.runs.tally import Tally
from engine.scoring.brief import diving_brief
from engine.scoring.catalogue import SCIP_BASELINES, returning
from engine.scoring.fitness import Fitness, WorkPenalty, Yardstick, by_family
from engine.scoring.gaps import HOW_COUNTED, counted_gap
from engine.scoring.instances import SPLITS, read_optima, require_distinct_names
from engine.scoring.jobs import LP_COMMENT, SOLVED
from engine.scoring.signature import DIVING
from engine.settings import DiveLimits, Family, Split
from engine.tasks.base import Findings, Site, Summary
from engine.tasks.scored import Performance, ScorerSettings, ScorerTask, reference_of, sample_of
from engine.tasks.verdict import SET, WINNER, Verdict, paired
from engine.tasks.wording import comparison, scorer_file, sentence, warning
from solver_adapters.dive import PAPER
from solver_adapters.settings import LP_SETTINGS

_PROBES = (returning("candsfrac, True"), returning("-candsfrac, False"))
_ALL_SCIP = "scip:all"


class DivingSettings(ScorerSettings):
    kind: str = "diving"
    instances: str | None = Field(default=None, min_length=1)
    families: dict[str, Family] = Field(default={}, max_length=16)
    optima: str | None = None
    features: Literal["all", "paper"] = "all"
    set_size: int = Field(default=1, ge=1, le=8)
    work_penalty: float = Field(default=0, ge=0, le=1)
    lp: str = "auto"
    limits: DiveLimits = DiveLimits()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.instances) == bool(self.families):
            raise ValueError("give either instances or families")
        return self

    def resolved(self, source: Source) -> Self:
        if self.lp not in (known := ["auto", *LP_SETTINGS]):
            raise GraphError(("task", "lp"), unknown("LP settings", self.lp, known))
        families = {
            name: family.model_copy(
                update={"instances": instances_at(source, family.instances, "families", name)}
            )
            for name, family in self.families.items()
        }
        optima = self.optima and source.resolve(("task", "optima"), self.optima)
        return super().resolved(source).model_copy(update={"families": families, "optima": optima})

    @property
    def sources(self) -> dict[str, tuple[str, Split]]:
        several = {name: (f.instances, f.split or self.split) for name, f in self.families.items()}
        return several or super().sources


class Diving(ScorerTask):
    Settings = DivingSettings
    signature, rivals, probe = DIVING, SCIP_BASELINES, _PROBES[0]
    nothing_to_do = (
        "dive on: each is settled by presolving or its root LP, or its root takes longer than "
        "task.limits.solver_seconds"
    )

    def __init__(self, settings: DivingSettings, site: Site) -> None:
        optima = read_optima(Path(settings.optima)) if settings.optima else {}
        super().__init__(settings, site)
        self._settings = settings
        self.features = PAPER if settings.features == "paper" else self.features
        instances = [instance for split in self.splits.values() for instance in split]
        self._optima = {i.name: optima[i.name] for i in instances if i.name in optima}
        if settings.optima:
            require_distinct_names(
                [i.path for i in instances], "an optimum cannot be matched to one of them"
            )
            site.progress.note(
                f"Optima: known for {len(self._optima)} of {len(instances)} instances"
            )

    def identity(self, settings: dict[str, Any]) -> dict[str, Any]:
        del settings["optima"]
        for family in settings["families"].values():
            del family["instances"]
        return super().identity(settings) | {"optima": self._optima}

    async def prepare(self) -> None:
        self.announce("Solving the root LPs, and fixing the references")
        settings = self._settings
        self.lp = await self._fewest_iterations() if settings.lp == "auto" else settings.lp
        surveys = await self._fix_references()
        if len(settings.families) > 1:
            self.fitness = Fitness({f: await self._yardstick(f) for f in settings.families})
        work = (outcome.work for outcome in await self.trials(self.probe, self._sample))
        self._penalty = await self._price(settings.work_penalty, by_family(self._sample, work))
        yardsticks = self.fitness.yardsticks
        self.brief = diving_brief(self.features, surveys, yardsticks, self._penalty.points)

    def behaviour(self, result: Performance) -> tuple[str, dict[str, float]]:
        steps = result.per_trial("steps")
        up = result.per_trial("steps_up") / (steps or 1)
        text = (
            f"It finds a solution on {result.solved} of {len(result.gaps)} instances. A dive takes "
            f"{steps:.0f} steps on average, and {up:.0%} of them round up."
        )
        if len(result.families) > 1:
            gaps = ", ".join(f"{family} {gap:.2f}" for family, gap in result.families.items())
            text = f"Mean gap by family: {gaps}. {text}"
        return text, {"steps": steps, "up": up, "work": result.per_trial("work")}

    async def verdict(self, tally: Tally, population: list[Candidate]) -> Summary:
        verdict = Verdict(self, self._settings.set_size)
        await verdict.reach(tally, population, {"return candsfrac, True": self.probe})
        test = verdict.test
        if verdict.set:
            divers = [test[name] for name in SCIP_BASELINES]
            test[_ALL_SCIP] = self.together(divers, self.splits["test"])
            against = paired(test[SET].gaps, test[_ALL_SCIP].gaps)
            verdict.set["against_scip"] = {"diver": _ALL_SCIP, **against}
        # SCIP's diver is picked on the test instances themselves, which can only favour it.
        rival = min(SCIP_BASELINES, key=lambda name: test[name].mean)
        against = {"diver": rival, **paired(test[WINNER].gaps, test[rival].gaps)}
        ours = {"against_scip": against, "lp": self.lp, "reference": self._reference_label}
        return verdict.summary() | ours

    def findings(self, summary: Summary) -> Findings:
        def file(result: Summary, notes: list[str]) -> bytes:
            return scorer_file(self.signature, summary, result["code"], notes, LP_COMMENT + self.lp)

        def tested(name: str, result: Summary, *more: str) -> bytes:
            gap = f"Test gap {result['test_gap']:z.2f}%, against {summary['reference']}."
            return file(result, [gap, warning(name, result), *more])

        files = {BEST: tested("the winner", summary["best"], summary["best"]["description"])}
        if summary["set"]:
            how = "Each of DIVERS dives; the best solution counts."
            files[BEST_SET] = tested("the set", summary["set"], how)
        for member in summary["pareto"]:
            gaps = ", ".join(f"{f} {g:z.2f}%" for f, g in member["train_gaps_by_family"].items())
            notes = [f"On the Pareto front. Training gaps: {gaps}.", member["description"]]
            files[f"{FRONT}/candidate-{member['id']}.py"] = file(member, notes)
        notes = [f"Gaps are against {summary['reference']}. {HOW_COUNTED}"]
        return Findings(sentence(summary), *comparison(summary), notes, files)

    @property
    def _reference_label(self) -> str:
        known = [i.name in self._optima for split in SPLITS for i in self.splits[split]]
        divers = "the best of SCIP's seven divers on each instance (its LP bound if all fail)"
        if not any(known):
            return divers
        return "the known optimum" if all(known) else f"the optimum where known, else {divers}"

    async def _yardstick(self, family: str) -> Yardstick:
        instances = [instance for instance in self.train if instance.family == family]
        divers = await self.compare(list(SCIP_BASELINES.values()), instances)
        best = min(divers, key=lambda diver: diver.mean)
        ideals = [reference_of(self._optima.get(i.name), await self._root(i)) for i in instances]
        objectives = (outcome.objective for outcome in best.outcomes)
        return Yardstick(best.mean, fmean(map(counted_gap, ideals, objectives)))

    async def _price(self, share: float, plain: dict[str, float]) -> WorkPenalty:
        """A fixed price would swamp the gaps of a family on which all divers come close."""
        if not share:
            return WorkPenalty()
        yardsticks = self.fitness.yardsticks or {f: await self._yardstick(f) for f in plain}
        return WorkPenalty({f: share * yardsticks[f].room for f in plain}, plain)

    async def _fewest_iterations(self) -> str:
        """Iterations, unlike seconds, give the same choice on every machine."""

        async def cost(lp: str) -> tuple[int, int]:
            outcomes = await asyncio.gather(
                *(self._trial(p, i, lp) for i in sample_of(self.train) for p in _PROBES)
            )
            trouble = sum(outcome.status not in (SOLVED, "no_solution") for outcome in outcomes)
            return trouble, sum(outcome.lp_iterations for outcome in outcomes)

        costs = dict(zip(LP_SETTINGS, await asyncio.gather(*map(cost, LP_SETTINGS)), strict=True))
        return min(costs, key=costs.__getitem__)
