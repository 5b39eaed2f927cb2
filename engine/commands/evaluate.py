"""`engine eval`: one root dive for each scorer and instance."""

import asyncio
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from engine.commands import Result, table
from engine.errors import InputError, unknown
from engine.progress import Progress
from engine.scoring.catalogue import PREFIXES, named_scorer
from engine.scoring.gaps import Reference
from engine.scoring.instances import Instance, find_files, read_optima, require_distinct_names
from engine.scoring.jobs import LP_COMMENT_PATTERN, Outcome, Scorer, Target
from engine.scoring.pool import Pool
from engine.scoring.signature import read_scorer
from engine.settings import DiveLimits, SandboxSettings
from solver_adapters.reading import InstanceError, name_and_format
from solver_adapters.settings import DEFAULT_LP_SETTINGS, LP_SETTINGS

Row = dict[str, Any]
UNUSABLE = "unusable"
_INSTANCES_IN_FLIGHT = 256


def evaluate(
    patterns: Sequence[str],
    scorer_names: Sequence[str],
    solu: Path | None,
    solutions: Path | None,
    lp: str | None,
    sandbox: SandboxSettings,
    workers: int,
    limits: DiveLimits,
) -> Result:
    scorers = {name: _read_scorer(name) for name in scorer_names}
    lp = _lp_settings(lp, scorers)
    optima = read_optima(solu) if solu else {}
    files = [file for pattern in patterns for file in find_files(pattern)]
    if solutions:
        if len(scorers) > 1:
            raise InputError("--solutions takes one scorer at a time")
        require_distinct_names(files, "their solutions would overwrite each other")
        solutions.mkdir(parents=True, exist_ok=True)
    if solu:
        require_distinct_names(files, "an optimum cannot be matched to one of them")
    with Progress() as progress, Pool(sandbox, workers, limits, progress.note) as pool:
        evaluation = _Evaluation(pool, scorers, lp, optima, solutions)
        rows = asyncio.run(evaluation.run(files, progress))
    if all(row["status"] == UNUSABLE for row in rows):
        raise InputError("\n".join(dict.fromkeys(row["message"] for row in rows)))
    return Result({"results": rows, "lp": lp, "sandbox": pool.backend}, _as_text(rows))


class _Evaluation:
    def __init__(
        self,
        pool: Pool,
        scorers: dict[str, Scorer],
        lp: str,
        optima: dict[str, float],
        solutions: Path | None,
    ) -> None:
        self._pool = pool
        self._scorers = scorers
        self._lp = lp
        self._optima = optima
        self._solutions = solutions

    async def run(self, files: list[Path], progress: Progress) -> list[Row]:
        """Rows in the order of the scorers, then of the instances."""
        in_flight = asyncio.Semaphore(_INSTANCES_IN_FLIGHT)
        done = 0

        async def counted(file: Path) -> list[Row]:
            nonlocal done
            async with in_flight:
                rows = await self._on_file(file)
            done += 1
            progress.status(f"{done}/{len(files)} instances", topic="diving")
            return rows

        by_instance = await asyncio.gather(*map(counted, files))
        return [row for rows in zip(*by_instance, strict=True) for row in rows]

    async def _on_file(self, file: Path) -> list[Row]:
        """One bad file among good ones costs only its own rows."""
        try:
            return await self._on_instance(await asyncio.to_thread(Instance.open, file, False))
        except InstanceError as error:
            refusal = Outcome(UNUSABLE, message=f"{file}: {error}")
        name = name_and_format(file)[0]
        return [
            {"scorer": s, "instance": name, "gap": None, **refusal.facts} for s in self._scorers
        ]

    async def _on_instance(self, instance: Instance) -> list[Row]:
        target = Target(instance, self._lp)
        dive = partial(self._pool.trial, target, with_solution=bool(self._solutions))
        jobs: list[asyncio.Future[Any]] = [self._pool.root(target)]
        jobs += map(dive, self._scorers.values())
        try:
            root, *outcomes = await asyncio.gather(*jobs)
        finally:
            for job in jobs:
                job.cancel()
        optimum = self._optima.get(instance.name)
        rows = []
        for name, outcome in zip(self._scorers, outcomes, strict=True):
            gap = None
            if optimum is not None and outcome.objective is not None:
                gap = Reference(optimum, root.maximise).gap(outcome.objective)
            if self._solutions and outcome.solution:
                path = self._solutions / f"{instance.name}.sol"
                path.write_text(outcome.solution.as_text(), encoding="utf-8")
            rows.append({"scorer": name, "instance": instance.name, "gap": gap, **outcome.facts})
        return rows


def _read_scorer(name: str) -> Scorer:
    if name.startswith(PREFIXES):
        return named_scorer(name)
    return Scorer(read_scorer(Path(name), "; a scorer is a .py file, scip:NAME or shipped:NAME"))


def _lp_settings(given: str | None, scorers: dict[str, Scorer]) -> str:
    """A winner names the settings that it was scored under, and everyone gets the same."""
    sources = [s.source for s in scorers.values() if s.source]
    named = {match[1] for match in map(LP_COMMENT_PATTERN.search, sources) if match}
    if not given and len(named) > 1:
        listed = " and ".join(sorted(named))
        raise InputError(f"the scorers name different LP settings, {listed}; choose with --lp")
    lp = given or next(iter(named), DEFAULT_LP_SETTINGS)
    if lp not in LP_SETTINGS:
        raise InputError(unknown("LP settings", lp, LP_SETTINGS))
    return lp


def _as_text(rows: list[Row]) -> str:
    def number(value: float | None, spec: str) -> str:
        return "-" if value is None else format(value, spec)

    cells: list[tuple[str, ...]] = [
        (
            *(row[key] for key in ("scorer", "instance", "status")),
            *(
                number(row[k], f)
                for k, f in (("objective", ".10g"), ("gap", "z.2f"), ("seconds", ".3f"))
            ),
        )
        for row in rows
    ]
    header = ("scorer", "instance", "status", "objective", "gap %", "seconds")
    messages = {f"{row['status']}: {row['message']}": None for row in rows if row["message"]}
    return "\n".join([table(header, cells, names=3), *messages])
