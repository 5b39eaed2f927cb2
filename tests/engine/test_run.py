"""`engine run` with the offline provider."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress

import pytest
from numpy.random import default_rng

from solver_adapters.generators import cauctions
from tests.support.command import result, run_arguments

PLUGIN = """
from engine import Program, Role

class Fixed(Role):
    code: str

    async def propose(self, context):
        return Program(f"{context.brief.signature}\\n    {self.code}", "By a plug-in.")

class Broken(Role):
    async def propose(self, context):
        raise KeyError("oops")
"""


def test_the_seed_alone_decides_the_winner(engine, backend):
    settings = ["task.lp=auto", "budget.candidates=20"]
    alone = engine.run(*settings, "workers=1")
    assert (alone["candidates"], alone["generations"]) == (20, 5)
    for workers in (1, 2):
        where = f"sandbox.backend={backend}", f"workers={workers}"
        other = engine.run(*settings, *where, out=f"other{workers}")
        assert (other["sandbox"], result(other)) == (backend, result(alone))
    assert engine.run(*settings, "seed=1", out="seed1")["best"] != alone["best"]


def test_the_outputs_agree_and_the_winner_reproduces_its_score(engine, auctions):
    optima = engine.folder / "optima.solu"
    optima.write_text("".join(f"=opt= auction{n} 4000\n" for n in range(6)))
    summary = engine.run(f"task.optima={optima}", "task.lp=scip")
    out = engine.folder / "out"
    assert json.loads((out / "summary.json").read_text()) == summary
    for name in ("best.py", "report.html"):
        assert "not an LLM" in (out / name).read_text()
    tested = [auctions / f"{name}.lp" for name in summary["instances"]["test"]]
    options = ["--scorer", out / "best.py", "--solu", optima, "--sandbox", "process", "--json"]
    again = engine("eval", *tested, *options)
    assert again["lp"] == "scip"
    assert [row["gap"] for row in again["results"]] == summary["test"]["winner"]["gaps"]
    assert summary["best"]["test_gap"] == pytest.approx(sum(summary["test"]["winner"]["gaps"]) / 2)


def test_test_instances_have_no_say_in_the_winner(engine, auctions):
    winners = []
    for test in (4, 5):
        for name, numbers in {"train": (0, 1), "validation": (2, 3), "test": (test,)}.items():
            (folder := engine.folder / f"set{test}" / name).mkdir(parents=True)
            for number in numbers:
                (folder / f"{number}.lp").symlink_to(auctions / f"auction{number}.lp")
        best = engine.run(f"task.instances=set{test}", out=f"out{test}")["best"]
        winners.append(best | {"test_gap": None})
    assert winners[0] == winners[1]


def test_the_edges_decide_what_runs(engine):
    stop_early = "{from: survive, budget_spent: end, stagnating: end, else: breed}"
    edges = f"edges=[start -> seed -> survive, {stop_early}, breed -> survive]"
    summary = engine.run(edges, "patience=2", "budget.candidates=1000")
    assert summary["generations"] == summary["improvements"][-1]["generation"] + 2
    children = [json.loads(row) for (row,) in engine.stored("SELECT value FROM candidates")][4:]
    assert {tuple(child["trail"]) for child in children} == {("cross", "mutate", "score")}
    assert all(0 < parent < child["id"] for child in children for parent in child["parents"])


def test_a_role_from_a_file_runs_and_twins_dive_once(engine):
    (engine.folder / "mine.py").write_text(PLUGIN)
    role = "chains.fresh.nodes.write={role: 'mine.py:Fixed', code: 'return obj, True'}"
    summary = engine.run(role, "budget.candidates=4")
    assert (summary["candidates"], summary["best"]["description"]) == (4, "By a plug-in.")
    # On 6 instances: the twins and SCIP's 7 divers. On the 2 test instances: the plain baseline.
    # On the 2 training instances: the plain dive that work is measured by, and the survey.
    assert engine.stored("SELECT count(*) FROM dives") == [(6 * 8 + 2 + 2 * 2,)]


def test_a_role_that_raises_is_named(engine):
    (engine.folder / "mine.py").write_text(PLUGIN)
    error = engine.run("chains.fresh.nodes.write=mine.py:Broken", code=1)["error"]
    assert "role Broken at node write raised KeyError" in error


def test_without_docker_auto_says_why_and_docker_refuses(engine):
    environment = {**os.environ, "DOCKER_HOST": f"unix://{engine.folder}/none.sock"}
    assert engine.run("sandbox.backend=auto", env=environment)["sandbox"] == "process"
    assert "no Docker daemon answers" in engine.stderr
    refusal = engine.run("sandbox.backend=docker", out="other", code=1, env=environment)
    assert "no Docker daemon answers" in refusal["error"]


def test_progress_is_plain_in_a_pipe_and_live_on_a_terminal(engine):
    engine.run()
    assert "generation 2 | 5/12 candidates | best " in engine.stderr
    assert "\x1b" not in engine.stderr
    ours, theirs = pty.openpty()
    process = engine.start(*run_arguments(out="tty"), stderr=theirs, env={"TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(4096):
            shown += piece
    assert process.wait() == 0
    assert b"\x1b[2K" in shown


def test_init_and_generate_make_a_graph_that_runs(engine):
    engine.graph.unlink()
    assert len(engine("generate", "cauctions", "--count", 3, "--json")["files"]) == 3
    engine("init", "instances/cauctions")
    small = ["--set", "budget.candidates=3", "--set", "sandbox.backend=process"]
    text = engine("run", "graph.yaml", *small)
    assert "def myheurdiving(" in text
    assert "test gap" in text
    assert len(list(engine.folder.glob("runs/*/best.py"))) == 1
    engine("init", code=2)
    assert "exists already" in engine.stderr


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "engine", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert not [name for name in ("langgraph", "openai", "anthropic", "numpy") if name in imports]


def test_instances_with_nothing_to_dive_on_are_refused(engine):
    for n in range(3):
        (engine.folder / f"{n}.lp").write_text(f"max\n x\nst\n x <= {n}\nend")
    assert "anything to dive on" in engine.run("task.instances=*.lp", code=2)["error"]


def test_a_winner_that_fails_on_unseen_instances_comes_with_a_warning(engine):
    for number, split in enumerate(("train", "validation", "test")):
        (folder := engine.folder / "set" / split).mkdir(parents=True)
        bids = 600 if split == "test" else 150
        (folder / "a.lp").write_text(cauctions(default_rng(number), bids // 4, bids))
    (engine.folder / "mine.py").write_text(PLUGIN)
    code = "return (obj if objnorm < 6000 else 1 / 0), True"
    role = f"chains.fresh.nodes.write={{role: 'mine.py:Fixed', code: '{code}'}}"
    (fault,) = engine.run(role, "budget.candidates=1", "task.instances=set")["best"]["faults"]
    assert "ZeroDivisionError" in fault
    for name in ("best.py", "report.html"):
        assert "fails on 1 held-out" in (engine.folder / "out" / name).read_text()
