"""Choose the winner on the validation instances, then measure it once on the test instances."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from engine.candidate import Candidate
from engine.runs.tally import Tally
from engine.scoring.diving import SCIP_BASELINES, SIMPLE_BASELINES, DivingTask, Performance
from engine.scoring.jobs import Scorer

WINNER, FIRST = "winner", "best of generation 1"


async def judge(task: DivingTask, tally: Tally, announce: Callable[[str], None]) -> dict[str, Any]:
    """The keys `best`, `test` and `against_scip` of the summary."""
    announce(f"Choosing among {len(tally.finalists)} finalists on the validation instances")
    winner, validation = await _choose(task, tally.finalists)
    announce("Measuring the winner and the baselines on the test instances")
    first = {FIRST: Scorer(tally.best_of_first.code)} if tally.best_of_first else {}
    scorers = {WINNER: Scorer(winner.code), **first, **SIMPLE_BASELINES, **SCIP_BASELINES}
    test = dict(zip(scorers, await task.compare(list(scorers.values()), "test"), strict=True))
    # SCIP's diver is picked on the test instances themselves, which can only favour it.
    rival = min(SCIP_BASELINES, key=lambda name: test[name].mean)
    return {
        "best": {
            "id": winner.id,
            "generation": winner.generation,
            "description": winner.description,
            "code": winner.code,
            "train_gap": winner.fitness,
            "validation_gap": validation.mean,
            "test_gap": test[WINNER].mean,
            "faults": _faults(validation, test[WINNER]),
        },
        "test": {name: _described(performance) for name, performance in test.items()},
        "against_scip": {"diver": rival, **_paired(test[WINNER].gaps, test[rival].gaps)},
    }


def sentence(summary: dict[str, Any]) -> str:
    return " ".join(filter(None, [_against_scip(summary), warning(summary)]))


def warning(summary: dict[str, Any]) -> str:
    """Empty unless the winner itself failed on an instance that the search never saw."""
    if not (faults := summary["best"]["faults"]):
        return ""
    return f"Warning: the winner fails on {len(faults)} held-out instances, first with {faults[0]}."


def _against_scip(summary: dict[str, Any]) -> str:
    against, count = summary["against_scip"], len(summary["instances"]["test"])
    rival = f"SCIP's best diver, {against['diver']}"
    if not against["interval"]:
        return f"One test instance is too few to compare the winner with {rival}."
    low, high = against["interval"]
    finding = "better than" if high < 0 else "worse than" if low > 0 else "not shown to differ from"
    return (
        f"On {count} test instances the winner is {finding} {rival}: its gap differs by "
        f"{against['difference']:+z.2f} points (95% interval {low:+z.2f} to {high:+z.2f})."
    )


async def _choose(task: DivingTask, finalists: list[Candidate]) -> tuple[Candidate, Performance]:
    """One that fails on an instance comes after all that do not. A tie goes to the fitter."""
    results = await task.compare([Scorer(finalist.code) for finalist in finalists], "validation")
    return min(zip(finalists, results, strict=True), key=lambda p: (p[1].misbehaved, p[1].mean))


def _faults(*performances: Performance) -> list[str]:
    return [f"{o.status}: {o.message}" for p in performances for o in p.outcomes if o.misbehaved]


def _described(performance: Performance) -> dict[str, Any]:
    return {
        "gap": performance.mean,
        "standard_error": _standard_error(performance.gaps),
        "solved": performance.solved,
        "gaps": list(performance.gaps),
    }


def _paired(ours: Sequence[float], theirs: Sequence[float]) -> dict[str, Any]:
    """The mean difference, with Student's 95% interval."""
    differences = [a - b for a, b in zip(ours, theirs, strict=True)]
    mean, error = fmean(differences), _standard_error(differences)
    if error is None:
        return {"difference": mean, "interval": None}
    margin = float(stdtrit(len(differences) - 1, 0.975)) * error
    return {"difference": mean, "interval": [mean - margin, mean + margin]}


def _standard_error(values: Sequence[float]) -> float | None:
    return stdev(values) / math.sqrt(len(values)) if len(values) > 1 else None
