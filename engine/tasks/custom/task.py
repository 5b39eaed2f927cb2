"""The search's side of a custom task, and its verdict."""

import asyncio
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from agents.markers import Marked
from agents.program import Brief, Program
from engine.candidate import Candidate, Evaluation
from engine.errors import EngineError, InputError
from engine.runs.sharing import Sharing
from engine.runs.tally import Tally
from engine.scoring.gaps import Reference
from engine.tasks.base import Findings, Site, Summary, Task
from engine.tasks.custom.containers import Containers
from engine.tasks.custom.judging import Judge
from engine.tasks.custom.settings import CustomSettings
from engine.tasks.wording import comment, origin
from sandbox.errors import Misconduct

_FITNESS = "A program's fitness is minus its score, so a lower fitness is better."
_FORGEABLE = (
    "The score is not forge-proof: the evaluator loads the program, which can then change what it "
    "reports. A task with a grader is forge-proof."
)
_SOUND = "The score is forge-proof: a separate container graded the data that the program produced."
_UNCHECKED = "The winner may be any code at all. Read it before you run it outside the sandbox."


class Custom(Task):
    Settings = CustomSettings
    runs_programs = True

    def __init__(self, settings: CustomSettings, site: Site) -> None:
        self._settings, self._site = settings, site
        self._initial = Marked.parse(settings.read_program())
        self._judge = Judge(settings, site.folder.resolve())
        self._evaluating: Sharing[str, Evaluation] = Sharing()

    def identity(self, settings: dict[str, Any]) -> dict[str, Any]:
        judge = self._judge
        # Plug-ins may lie beside the judge, and mending one must not end the run.
        named = {n: c for n, c in judge.judges_files.items() if "/" in n or not n.endswith(".py")}
        contents = {
            "program": _digest(self._initial),
            "evaluator" if self._settings.evaluator else "grader": _digest(
                judge.judges_files[self._settings.judge.name]
            ),
            "files": {name: _digest(content) for name, content in named.items()},
            "program_files": {name: _digest(c) for name, c in judge.programs_files.items()},
        }
        self._version = _digest(settings | contents)
        return {"task": settings | contents}

    @contextmanager
    def sandboxed(self) -> Iterator[str]:
        with Containers(self._site, self._settings.packages) as self._containers:
            yield self._containers.backend.name

    async def prepare(self) -> None:
        self._site.progress.status("Evaluating the initial program")
        settings, code = self._settings, self._initial.filled(self._initial.blocks)
        if not (evaluation := await self._evaluation(code, "initial")).valid:
            raise InputError(
                f"the initial program fails with {evaluation.status}: {evaluation.message}\n"
                "A container has only the packages in task.packages and the data in task.files."
            )
        self.brief = Brief(
            settings.description,
            _FITNESS,
            initial=evaluation.of(Program(code, "The initial program.")),
            language=Path(settings.program).suffix.replace(".py", ".python").lstrip("."),
            edits=settings.edits,
        )

    def admit(self, program: Program) -> Program:
        if len(program.code) > (most := self._settings.max_characters):
            raise Misconduct("too_large", f"the program is over {most:,} characters")
        try:
            if Marked.parse(program.code).fixed != self._initial.fixed:
                raise ValueError("code outside the EVOLVE-BLOCK markers has changed")
        except ValueError as error:
            raise Misconduct("outside_markers", str(error)) from None
        return program

    async def score(self, code: str) -> Evaluation:
        return await self._evaluating.of(code, lambda: self._evaluation(code))

    async def verdict(self, tally: Tally, population: list[Candidate]) -> Summary:
        """A score may owe something to luck, so both the choice and the report rest on new ones."""
        self._site.progress.status("Evaluating the finalists again")
        finalists = tally.finalists
        again = await asyncio.gather(*(self._evaluation(c.code, "validation") for c in finalists))
        winner, chosen = min(zip(finalists, again, strict=True), key=lambda pair: pair[1].fitness)
        if not chosen.valid:
            raise EngineError(f"no finalist is valid again: {chosen.status}: {chosen.message}")
        codes = {
            "winner": winner.code,
            "initial program": self._initial.filled(self._initial.blocks),
        }
        ours, theirs = [await self._evaluation(code, "test") for code in codes.values()]
        comparable = ours.valid and theirs.valid
        return {
            "best": {
                **{
                    key: getattr(winner, key) for key in ("id", "generation", "description", "code")
                },
                "fitness": winner.fitness,
                "test_score": _row(ours)["score"],
                "test_gap": Reference(theirs.fitness, False).gap(ours.fitness)
                if comparable
                else None,
            },
            "test": dict(zip(codes, map(_row, (ours, theirs)), strict=True)),
            "forge_proof": bool(self._settings.grader),
        }

    def findings(self, summary: Summary) -> Findings:
        scores = {
            name: row["status"] if row["score"] is None else f"{row['score']:.6g}"
            for name, row in summary["test"].items()
        }
        gap = summary["best"]["test_gap"]
        finding = "is better than" if gap and gap < 0 else "is not shown to be better than"
        verdict = (
            f"Evaluated once more, the winner {finding} the initial program: "
            f"{' against '.join(scores.values())}. No data was held out."
        )
        notes = [_SOUND if summary["forge_proof"] else _FORGEABLE, _UNCHECKED]
        suffix, code = Path(self._settings.program).suffix, summary["best"]["code"]
        if suffix == ".py":
            # Python looks for an encoding in the first two lines.
            header = (f"Evolved by Fathom. {_UNCHECKED}", origin(summary), verdict)
            code = "\n#\n".join(map(comment, header)) + f"\n\n{code}"
        files = {f"best{suffix}": code.encode(errors="replace")}
        return Findings(verdict, ("program", "score"), [*scores.items()], notes, files)

    async def _evaluation(self, code: str, purpose: str = "search") -> Evaluation:
        """Outside the search, a failure is tried again by the next sitting."""
        store, key = self._site.store, f"{purpose} {_digest([self._version, code])}"
        if not (evaluation := store.fact(key, Evaluation)):
            evaluation = await self._judge.evaluate(code, self._containers)
            if evaluation.valid or purpose == "search":
                store.set_fact(key, asdict(evaluation))
        return evaluation


def _row(evaluation: Evaluation) -> Summary:
    score = 0.0 - evaluation.fitness if evaluation.valid else None
    return {"status": evaluation.status, "score": score, "metrics": evaluation.metrics}


def _digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:24]
