import os
import shutil
import signal
import time
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from numpy.random import default_rng
from safetensors.numpy import save_file

from engine.lns.container import training_image
from engine.lns.metrics import Contest, standings
from engine.lns.record import Record
from engine.lns.solving import methods_named, started
from lns_model.losses import LOSSES
from lns_model.policy import Policy
from lns_model.recipe import Loss
from solver_adapters.generators import cauctions, setcover, sparse_indset, vertex_cover
from solver_adapters.lns.reduction import whole
from solver_adapters.lns.repair import within
from solver_adapters.problem import Problem
from solver_adapters.reading import read_model
from tests.support.command import Engine

EQUALITY = "max\n 3 a + 2 b + c + 4\nst\n 2 a + 3 b + c = 12.5\nbounds\n a <= 4\n c <= 1\n"


def is_solution(model_file, solution_file):
    model = read_model(model_file.read_bytes(), "lp")
    return model.checkSol(model.readSolFile(str(solution_file)), original=True)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("collected")
    (folder / "models").mkdir()
    for number in range(9):
        (folder / f"models/{number}.lp").write_text(sparse_indset(default_rng(number), 600))
    (folder / "models/broken.lp").write_text("hello")
    engine = Engine(folder, "")
    engine("lns", "collect", "models", "--seconds", 1.5, "--expert-seconds", 0.1)
    assert "broken.lp: not a valid .lp file" in engine.stderr
    return folder / "dataset"


def train(engine, dataset, *options, where="local", **more):
    return engine("lns", "train", dataset, "--where", where, "--json", *options, **more)


def test_a_general_milp_is_solved_and_written(engine):
    (model := engine.folder / "m.lp").write_text(EQUALITY + "general\n a b\nend\n")
    result = engine("lns", "solve", model, "--output", "m.sol", "--json")
    assert (result["status"], result["objective"], result["optimal"]) == ("solved", 17.5, True)
    assert result["trace"][-1][1] == 17.5
    assert is_solution(model, engine.folder / "m.sol")


@pytest.mark.parametrize(
    ("rows", "status"), [("2 a + 2 b = 3", "infeasible"), ("a - b <= 3", "unbounded")]
)
def test_a_model_without_an_optimum_says_so(engine, rows, status):
    (engine.folder / "m.lp").write_text(f"max\n a\nst\n {rows}\ngeneral\n a b\nend\n")
    assert engine("lns", "solve", "m.lp", "--json")["status"] == status


@pytest.mark.parametrize("family", ["mvc", "mis", "ca", "sc"])
def test_a_shipped_policy_favours_the_variables_of_good_moves(family):
    make = {
        "mvc": partial(vertex_cover, nodes=200, affinity=14),
        "mis": partial(sparse_indset, nodes=300),
        "ca": partial(cauctions, items=100, bids=200),
        "sc": partial(setcover, rows=200, columns=400),
    }[family]
    problem = Problem.from_model(read_model(make(default_rng(0)).encode(), "lp"))
    (method,), forever = methods_named([f"shipped:{family}"]), time.monotonic() + 600
    with started(problem, Record(0), forever, 0) as bench:
        start, count = bench.incumbent.x, len(problem.costs) // 2
        freed = method(bench).choose(count, forever).freed
        sub = within(whole(problem), start, 8)
        (better,) = bench.repairer.solve(sub, start, forever).points
    assert np.isin(np.flatnonzero(abs(better - start) > 0.5), freed).mean() > 0.7


def test_a_refused_method_leaves_the_output_as_it_was(engine):
    (engine.folder / "m.lp").write_text("max\n a\nst\n a <= 1\nbinary\n a\nend\n")
    (engine.folder / "m.sol").write_text("mine")
    engine("lns", "solve", "m.lp", "--output", "m.sol", "--destroy", "shipped:tsp", code=2)
    assert (engine.folder / "m.sol").read_text() == "mine"


def test_ctrl_c_keeps_the_best_solution(engine):
    (model := engine.folder / "m.lp").write_text(cauctions(default_rng(0), 300, 1500))
    process = engine.start("lns", "solve", model, "--output", "m.sol", "--time-limit", 600)
    assert "Objective" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130
    assert is_solution(model, engine.folder / "m.sol")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--destroy", "randm"], "did you mean 'random'"),
        (["--destroy", "gone.safetensors"], "no such file"),
        (["--destroy", "graph.yaml"], "cannot be read as a policy"),
        (["--destroy", "other.safetensors"], "is not a policy"),
        (["--destroy", "later.safetensors"], "has format 2"),
        (["--output", "m.lp"], "--output takes a .sol file"),
        (["--time-limit", "nan"], "expected seconds"),
    ],
)
def test_bad_input_is_refused(engine, options, message):
    (engine.folder / "m.lp").write_text(EQUALITY + "end\n")
    tensors = {"w": np.zeros(1)}
    save_file(tensors, engine.folder / "other.safetensors")
    save_file(tensors, engine.folder / "later.safetensors", {"kind": "policy", "format": "2"})
    engine("lns", "solve", "m.lp", *options, code=2)
    assert message in engine.stderr


def test_collecting_again_keeps_what_is_there(engine, dataset):
    before = {file: file.stat().st_mtime_ns for file in dataset.iterdir()}
    result = engine("lns", "collect", dataset.parent / "models", "--out", dataset, "--json")
    assert result["instances"] == len(before) == 9
    assert before == {file: file.stat().st_mtime_ns for file in dataset.iterdir()}


def test_a_policy_learns_and_steers_a_search(engine, dataset):
    result = train(engine, dataset)
    first, *_, last = result["history"]
    assert last["loss"] < first["loss"]
    assert last["ranking"] > 0.7
    assert (engine.folder / "policy/loss.svg").read_text().count("Epoch") == 1
    (engine.folder / "new.lp").write_text(sparse_indset(default_rng(99), 60))
    solve = "lns", "solve", "new.lp", "--json"
    steered = engine(*solve, "--destroy", result["policy"])
    assert (steered["optimal"], steered["objective"]) == (True, engine(*solve)["objective"])


def test_a_resumed_training_ends_where_an_unbroken_one_does(engine, dataset):
    for out, epochs in (("whole", 2), ("parts", 1), ("parts", 2)):
        train(engine, dataset, "--out", out, "--epochs", epochs, "--loss", "imitation")
    unbroken, parts = (
        Policy.load(engine.folder / f"{d}/policy.safetensors") for d in ("whole", "parts")
    )
    assert unbroken.facts["epochs"] == parts.facts["epochs"] == 2
    assert all(np.allclose(w, parts.weights[k], atol=1e-6) for k, w in unbroken.weights.items())
    assert "another loss" in train(engine, dataset, "--out", "parts", code=2)["error"]


def test_a_damaged_dataset_is_named(engine, dataset):
    shutil.copytree(dataset, engine.folder / "copy")
    np.savez(engine.folder / "copy/pickled.npz", format=np.array([{}], object))
    assert "pickled.npz" in train(engine, "copy", code=2)["error"]


@pytest.mark.skipif(
    not os.environ.get("FATHOM_TRAINING_IMAGE"),
    reason="the image takes 6 GB and some minutes; set FATHOM_TRAINING_IMAGE=1",
)
def test_training_in_docker_continues_a_local_one(engine, dataset, docker_client):
    training_image(docker_client, print)
    local = train(engine, dataset, "--epochs", 1)
    result = train(engine, dataset, "--epochs", 2, where="docker")
    assert (result["where"], result["history"][:-1]) == ("docker", local["history"])


def test_a_graph_collects_trains_and_tests_on_a_users_folder(engine, dataset):
    shutil.copy(Path(__file__).parents[2] / "configs/cl-lns.yaml", engine.graph)
    settings = (
        f"task.instances={dataset.parent / 'models'}",
        "task.split={train: 2, validation: 1, test: 1}",
        *("nodes.collect.seconds=1", "nodes.collect.expert_seconds=0.1"),
        *("nodes.train.where=local", "nodes.train.epochs=1", "nodes.evaluate.seconds=0.5"),
    )
    summary = engine.run(*settings)
    assert list(summary["evaluate"]["methods"]) == ["policy", "untrained", "random"]
    assert min(row["gap"] for row in summary["evaluate"]["methods"].values()) < 100
    assert len({name for names in summary["instances"].values() for name in names}) == 4
    assert "Primal gap" in (engine.folder / "out/curves.svg").read_text()
    assert engine.run(*settings) == summary
    assert "differs in: seed" in engine.run(*settings, "seed=1", code=2)["error"]
    backwards = "edges=[start -> train -> collect -> evaluate -> end]"
    assert "in the order" in engine.run(backwards, code=2)["error"]


def test_the_measures_of_anytime_solving():
    traces = {"early": [(1, 200), (2, 125)], "late": [(6, 100)], "never": []}
    assert standings([Contest(traces, maximise=False)], 10) == {
        name: pytest.approx(
            {"primal_integral": area, "gap": gap, "survival_rate": won, "best_performing_rate": won}
        )
        for name, area, gap, won in [
            ("early", 3.1, 20, 0),
            ("late", 6, 0, 100),
            ("never", 10, 100, 0),
        ]
    }


def test_every_loss_is_on_offer():
    assert set(get_args(Loss)) == set(LOSSES)
