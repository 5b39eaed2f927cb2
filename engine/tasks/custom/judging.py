"""From a program to its metrics, by OpenEvolve's contract or by a grader."""

import json
import math
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from pydantic import BaseModel, Field, StrictBool, ValidationError

from engine.candidate import VALID, Evaluation
from engine.tasks.custom.containers import Containers
from engine.tasks.custom.settings import CustomSettings
from sandbox.errors import Misconduct

SCORE = "combined_score"
_STAGES = ("evaluate_stage1", "evaluate_stage2", "evaluate_stage3")
_HARNESS, _DATA = ".fathom/harness.py", ".fathom/data.json"
_SHOWN_CHARACTERS = 4000


class _Answer(BaseModel):
    """It comes from a container in which the candidate may have run."""

    metrics: dict[str, StrictBool | float | str] = Field(max_length=200)
    artifacts: dict[str, str]
    called: str
    functions: list[str]

    @property
    def numbers(self) -> dict[str, float]:
        finite = (k for k, v in self.metrics.items() if type(v) is float and math.isfinite(v))
        return {name[:100]: float(self.metrics[name]) for name in finite}

    def score(self, unscored: list[str]) -> float:
        """Raises `Misconduct`. Evaluators give a failure the score 0, which may outrank others."""
        numbers, error = self.numbers, self.metrics.get("error")
        if self.metrics.get("timeout") is True:
            raise Misconduct("timeout", self.words())
        if (isinstance(error, str) and error) or error is True:
            raise Misconduct("error", self.words())
        names = [SCORE] if SCORE in self.metrics else [n for n in numbers if n not in unscored]
        counted = [numbers.get(name) for name in names]
        if None in counted or not counted or max(abs(v or 0) for v in counted) > 1e300:
            raise Misconduct("nan", f"there is no finite score. {self.words()}")
        return fmean(value or 0.0 for value in counted)

    def words(self) -> str:
        metrics = (
            f"{k} {v:.6g}" if type(v) is float else f"{k} {v}" for k, v in self.metrics.items()
        )
        artifacts = (f"\n{name}: {text}" for name, text in self.artifacts.items() if text)
        return f"Metrics: {', '.join(metrics)}.{''.join(artifacts)}"[:_SHOWN_CHARACTERS]


class Judge:
    def __init__(self, settings: CustomSettings, run: Path) -> None:
        self._settings = settings
        self._candidate = f".fathom/candidate{Path(settings.program).suffix}"
        self.judges_files = settings.judges_files(run)
        self.programs_files = settings.programs_files(run)
        self._harness = (files("engine") / "assets/custom/harness.py").read_bytes()

    async def evaluate(self, code: str, containers: Containers) -> Evaluation:
        self._containers = containers
        program = {self._candidate: code.encode(errors="replace")}
        try:
            answer = await (self._graded if self._settings.grader else self._evaluated)(program)
            fitness = 0.0 - answer.score(self._settings.unscored)
        except Misconduct as failure:
            return Evaluation(failure.status, str(failure))
        ranked = (fitness,), fitness, {"all": fitness}
        return Evaluation(VALID, answer.words(), *ranked, metrics=answer.numbers)

    async def _graded(self, program: dict[str, bytes]) -> _Answer:
        """The grader's container never holds the program, and the program's never the grader."""
        job = "produce", self._candidate, "", self._settings.function
        data = await self._run(self.programs_files | program, *job)
        try:
            json.loads(data, parse_constant=int, parse_float=_finite)
        except (ValueError, RecursionError):
            raise Misconduct("bad_return", "its result is not JSON with finite numbers") from None
        return await self._judged({_DATA: data}, "grade", _DATA, "grade")

    async def _evaluated(self, program: dict[str, bytes]) -> _Answer:
        """A later stage is reached by a high enough score, and overwrites what it repeats."""
        first = [_STAGES[0], "evaluate"] if self._settings.cascade else ["evaluate"]
        answer = await self._judged(program, "evaluate", self._candidate, *first)
        later = zip(_STAGES[1:], self._settings.thresholds, strict=False)
        for stage, threshold in later if answer.called == _STAGES[0] else ():
            if stage not in answer.functions or answer.score(self._settings.unscored) < threshold:
                break
            more = await self._judged(program, "evaluate", self._candidate, stage)
            answer.metrics |= more.metrics
            answer.artifacts |= more.artifacts
        return answer

    async def _judged(self, given: dict[str, bytes], job: str, *arguments: str) -> _Answer:
        text = await self._run(
            self.judges_files | given, job, self._settings.judge.name, *arguments
        )
        try:
            return _Answer.model_validate(json.loads(text))
        except (ValidationError, ValueError, RecursionError):
            raise Misconduct("protocol", "its container gave no table of metrics") from None

    async def _run(self, given: Mapping[str, bytes], *arguments: str) -> bytes:
        everything = {**given, _HARNESS: self._harness}
        return await self._containers.run(
            everything, [_HARNESS, *arguments], self._settings.timeout
        )


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number
