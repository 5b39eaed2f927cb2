"""Whole programs, each evaluation in a container of its own."""

import json
import shutil
from pathlib import Path

import pytest

from engine.errors import InputError
from engine.graph.spec import load_graph
from engine.tasks.custom.openevolve import graph_for
from tests.support.llm_server import Says

EXAMPLES = Path(__file__).parents[2] / "examples"
GRADER = """
import multiprocessing
def grade(data):
    multiprocessing.Queue()
    return {"combined_score": min(data, 1.0), "length": len(open("answers.txt").read())}
"""


@pytest.fixture
def two_part(engine):
    shutil.copytree(EXAMPLES / "two-part-task", engine.folder, dirs_exist_ok=True)
    return engine


def test_the_two_part_example_improves(two_part, docker_client):
    summary = two_part.run("budget.candidates=3")
    assert summary["forge_proof"]
    assert summary["best"]["test_score"] > summary["test"]["initial program"]["score"]
    assert summary["best"]["test_gap"] < 0
    assert (two_part.folder / "out/best.py").read_text().endswith(summary["best"]["code"])


def test_an_openevolve_task_runs_unchanged_with_edits(engine, server, docker_client):
    engine.graph.unlink()
    assert "checkpoint_interval" in engine("init", EXAMPLES / "openevolve-task")
    edit = "<<<<<<< SEARCH\n{}\n=======\n    return 1 - left\n>>>>>>> REPLACE"
    server.script += (Says(edit.format(f"    return 0.25 - {n} * left")) for n in (7, 0.9))
    summary = engine.run(*server.overrides(), "budget.candidates=2")
    first, repair = (seen.prompt for seen in server.seen)
    assert "emptiest bin" in first
    assert "The nearest lines are:\n    return 0.25 - 0.9 * left" in repair
    assert "return 1 - left" in summary["best"]["code"]
    assert {"bins_for_50", "bins_for_600"} < summary["test"]["winner"]["metrics"].keys()
    assert "not forge-proof" in (engine.folder / "out/report.html").read_text()


def test_a_program_can_neither_forge_a_grade_nor_see_a_secret(two_part, docker_client, monkeypatch):
    monkeypatch.setenv("MY_SECRET", "hunter2")
    files = {"grader.py": GRADER, "answers.txt": "hunter2", "program.py": "def solve(): return 0.1"}
    for name, text in files.items():
        (two_part.folder / name).write_text(text)
    hostile = {
        "error": "raise OSError(os.environ, [(f, n) for f, _, n in os.walk('/tmp')])",
        "timeout": "while True: pass",
        "bad_return": "open(os.environ['RESULT'], 'w').write('1e999'); os._exit(0)",
        "too_large": "return 'x' * 20_000_000",
    }
    bodies = *hostile.values(), "os.kill(os.getppid(), 9)", "return {'combined_score': 99}"
    codes = [f"import os\ndef solve():\n    {body}\n" for body in (*bodies, "return 0.5")]
    given = f"chains.first.nodes.take={{role: given, programs: {json.dumps(codes)}}}"
    counts = "nodes.seed.count=7", "budget.candidates=7"
    summary = two_part.run(given, *counts, "task.timeout=3", "task.files=[answers.txt]")
    assert summary["failures"] == {"bad_return": 1, "error": 3, "timeout": 1, "too_large": 1}
    assert summary["best"]["test_score"] == 0.5
    ((seen,),) = two_part.stored("SELECT value ->> '$.evaluation.message' FROM candidates LIMIT 1")
    assert "candidate.py" in seen
    assert not [word for word in ("hunter2", "answers", "grader") if word in seen]


def test_without_docker_a_whole_program_is_refused(two_part, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{two_part.folder}/no.sock")
    assert "only in Docker" in two_part.run(code=1)["error"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("sandbox.backend=process", "cannot confine a whole program"),
        ("task.evaluator=x.py", "either evaluator or grader"),
        ("task.grader=gone.py", "no such file"),
        ('task.packages=["--index-url=x"]', "expected a package"),
        ("chains.child.nodes.score={step: evaluate, race: true}", "need instances"),
    ],
)
def test_a_fault_in_a_custom_graph_is_refused(two_part, override, message):
    with pytest.raises(InputError, match=message):
        load_graph(two_part.graph, [override])


def test_an_openevolve_configuration_is_carried_over_without_its_key(engine):
    task = shutil.copytree(EXAMPLES / "openevolve-task", engine.folder / "task")
    (task / "requirements.txt").write_text("scipy >= 1.14  # for the program\n")
    (task / "config.yaml").write_text(
        "diff_based_evolution: false\n"
        "llm: {models: [{name: m, api_base: 'http://127.0.0.1:9/v1'}], api_key: hunter2}\n"
        "database: {feature_dimensions: [complexity, bins_for_50]}\n"
    )
    text, left_out = graph_for(task, engine.graph)
    engine.graph.write_text(text)
    graph = load_graph(engine.graph)
    assert (left_out, "hunter2" in text) == (["llm.api_key"], False)
    assert (graph.settings.llm.provider, graph.settings.llm.model) == ("compatible", "m")
    assert (graph.settings.task.packages, graph.settings.task.edits) == (["scipy>=1.14"], False)
    assert graph.settings.task.unscored == ["bins_for_50"]
    assert graph.selections["evolve"].step.dimensions == ["length", "bins_for_50"]
