"""An evaluator in OpenEvolve's form, with a cascade and artifacts."""

import runpy
from collections import Counter
from random import Random

from openevolve.evaluation_result import EvaluationResult


def fullness(program_path, count):
    rng, loads = Random(count), Counter()
    items = [rng.uniform(0.05, 0.5) for _ in range(count)]
    for item, place in zip(items, runpy.run_path(program_path)["pack"](items[:]), strict=True):
        loads[place] += item
    if max(loads.values()) > 1 + 1e-9:
        return EvaluationResult({"combined_score": 0.0, "error": "a bin is overfull"})
    metrics = {"combined_score": sum(items) / len(loads), f"bins_for_{count}": len(loads)}
    return EvaluationResult(metrics, {"emptiest bin": f"{min(loads.values()):.2f} full"})


def evaluate_stage1(program_path):
    result = fullness(program_path, 50)
    # Halved, so that a program which stops here cannot outrank one that goes on.
    result.metrics["combined_score"] /= 2
    return result


def evaluate_stage2(program_path):
    return fullness(program_path, 600)


def evaluate(program_path):
    return evaluate_stage2(program_path)
