"""The tasks `branching` and `lns-destroy`, and the export of each kind of scorer."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from numpy.random import default_rng

from solver_adapters.generators import setcover, sparse_indset
from solver_adapters.reading import read_model

CONFIGS = Path(__file__).parents[2] / "configs"
USER = """
import json, sys
sys.modules.update(engine=None, solver_adapters=None, lns_model=None, safetensors=None)
import export
from pyscipopt import Model
model = Model()
model.hideOutput()
model.readProblem(sys.argv[1])
attached = export.attach(model, *map(json.loads, sys.argv[2:]))
model.setParam("limits/time", 0 if attached else 600)
model.optimize()
model.writeStatistics("statistics.txt")
print(json.dumps([attached, model.getObjVal(), model.getNTotalNodes()]))
"""


def small_run(engine, config, make, *overrides, backend="process", **options):
    (folder := engine.folder / "models").mkdir(exist_ok=True)
    for seed in range(4):
        (folder / f"m{seed}.lp").write_text(make(default_rng(seed)))
    engine.graph.write_text((CONFIGS / f"{config}.yaml").read_text())
    task = "task.instances=models", "task.split={train: 1, validation: 1, test: 2}"
    return engine.run(*task, f"sandbox.backend={backend}", *overrides, **options)


def as_user(engine, model, *arguments):
    """With none of Fathom's packages to be had."""
    engine("export", "out")
    command = [sys.executable, "-c", USER, model, *arguments]
    done = subprocess.run(command, cwd=engine.folder / "out", capture_output=True, text=True)
    assert not done.stderr
    return json.loads(done.stdout)


def programs(*codes):
    return f"chains.textbook.nodes.write.programs={json.dumps(codes)}"


def knapsacks(rng):
    """Small, but with a tree."""
    weights = rng.integers(10, 99, (3, 13))
    rows = (
        " + ".join(f"{w} x{j}" for j, w in enumerate(row)) for row in (weights.sum(0), *weights)
    )
    objective, *sides = rows
    limits = "\n".join(f"{side} <= {w.sum() // 2}" for side, w in zip(sides, weights, strict=True))
    names = " ".join(f"x{j}" for j in range(13))
    return f"max\n{objective} + 7 x0 + 9 x3\nst\n{limits}\nbinary\n{names}\nend\n"


def test_a_branching_rule_is_evolved_timed_and_exported(engine):
    faulty = "def branch(obj): return obj, 1", "def branch(obj): return obj / 0"
    given = programs("def branch(pscostdown, pscostup): return pscostdown * pscostup", *faulty)
    summary = small_run(engine, "branching", knapsacks, given, "budget.candidates=6")
    assert summary["failures"] == {"bad_return": 1, "error": 1}
    assert summary["test"]["scip:default"]["gaps"] == [0, 0]
    assert all(seconds > 0 for seconds in summary["timed"]["scip:default"])
    model = engine.folder / f"models/{summary['instances']['test'][0]}.lp"
    _, objective, nodes = as_user(engine, model)
    (plain := read_model(model.read_bytes(), "lp")).optimize()
    assert objective == pytest.approx(plain.getObjVal())
    # It makes the very tree that was scored.
    assert (nodes,) in engine.stored("SELECT value ->> 'steps' FROM dives WHERE scorer LIKE '%@%'")
    assert nodes != plain.getNTotalNodes()


def test_a_destroy_score_with_a_policy_is_evolved_used_and_exported(engine, backend):
    given = programs("def destroy(policy, profit): return policy + profit")
    settings = given, "task.policy=shipped:mis", "task.work=3000", "task.test_seconds=0.2"
    settings += "nodes.seed.count=1", "budget.candidates=1", "task.simplify=false"
    summary = small_run(engine, "lns-destroy", graph, *settings, backend=backend)
    assert summary["best"]["test_gap"] < 0
    assert summary["timed"].keys() == {"winner", "random", "policy"}
    if backend == "process":
        model = engine.folder / "models/m0.lp"
        options = "--destroy", "out/best.py", "--time-limit", 3, "--json"
        assert engine("lns", "solve", model, *options)["objective"] > 0
        attached, objective, _ = as_user(engine, model, "0.3")
        assert attached == objective > 0


def graph(rng):
    return sparse_indset(rng, 1200)


def test_the_fitness_of_a_destroy_score_does_not_depend_on_the_clock(engine):
    settings = "task.work=2000", "task.test_seconds=0.05", "budget.candidates=6"
    one, two = (
        small_run(engine, "lns-destroy", graph, *settings, f"workers={n}", out=str(n))
        for n in (1, 2)
    )
    assert (one["best"], one["test"]) == (two["best"], two["test"])


@pytest.mark.parametrize(
    ("code", "status", "message"),
    [
        ("import os\ndef destroy(gain): return gain", 2, "only imports allowed"),
        ("def destroy(gian): return gian", 2, "did you mean 'gain'"),
        ("def destroy(policy): return policy", 2, "policy.safetensors beside it"),
        ("def destroy(gain): return [0] * 10**10", 1, "memory"),
    ],
)
def test_a_search_keeps_a_destroy_score_in_the_sandbox(engine, code, status, message):
    (engine.folder / "m.lp").write_text(setcover(default_rng(0), 100, 200))
    (engine.folder / "d.py").write_text(code)
    assert (
        message
        in engine("lns", "solve", "m.lp", "--destroy", "d.py", "--json", code=status)["error"]
    )


def test_a_diver_is_exported_and_no_other_file_is_overwritten(engine):
    (out := engine.folder / "out").mkdir()
    header, code = "# A diving scorer for SCIP\n", "def myheurdiving(obj): return obj, True\n"
    (out / "best.py").write_text(header + code)
    (model := engine.folder / "m.lp").write_text(knapsacks(default_rng(0)))
    as_user(engine, model)
    assert "fathom" in (out / "statistics.txt").read_text()
    assert "no export" in engine("export", "out", "--out", "m.lp", "--json", code=2)["error"]
    (out / "best.py").write_text(f"{header}import os\n{code}")
    assert "only imports allowed" in engine("export", "out", "--json", code=2)["error"]
