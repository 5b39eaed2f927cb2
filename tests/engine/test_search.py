"""Racing, tuning, simplifying, sets and several families, through `engine run`."""

import json
from pathlib import Path

import pytest
from numpy.random import default_rng

from engine.graph.spec import load_graph
from solver_adapters.generators import cauctions, setcover
from tests.support.command import result

CONFIGS = Path(__file__).parents[2] / "configs"
TESTED_ELSEWHERE = "cl-lns branching lns-destroy islands steady-state".split()
EVOLUTIONS = sorted(p for p in CONFIGS.rglob("*.yaml") if p.stem not in TESTED_ELSEWHERE)
PLUGIN = """
from engine import Program, Role

class Fixed(Role):
    returned: str
    before: str = "pass"

    async def propose(self, context):
        lines = "def myheurdiving(candsfrac, obj, depth):", self.before, f"return {self.returned}"
        return Program("\\n    ".join(lines), "Fixed.")
"""


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    folder = tmp_path_factory.mktemp("many")
    for name in ("auctions", "covers"):
        (folder / name).mkdir()
    for n in range(40):
        (folder / f"auctions/a{n}.lp").write_text(cauctions(default_rng(n), 50, 200))
    for n in range(8):
        (folder / f"covers/c{n}.lp").write_text(setcover(default_rng(n), 150, 300))
    return folder


@pytest.fixture
def run(engine, many):
    """A graph that sends one offspring down each chain, given as a list of nodes."""
    (engine.folder / "mine.py").write_text(PLUGIN)

    def run(*chains, overrides=(), **options):
        graph = {"task": {"instances": str(many / "auctions"), "lp": "unscaled-steep"}}
        graph["task"]["split"] = {"train": 12, "validation": 4, "test": 4, "tuning": 20}
        graph |= {"sandbox": {"backend": "process"}, "chains": {}, "nodes": {}}
        for number, nodes in enumerate(chains):
            named = {f"n{i}": node for i, node in enumerate(nodes)}
            edges = [" -> ".join(["start", *named, "end"])]
            graph["chains"][f"c{number}"] = {"nodes": named, "edges": edges}
            graph["nodes"][f"make{number}"] = {"chain": f"c{number}", "count": 1}
            graph["nodes"][f"keep{number}"] = "elitist"
        graph["edges"] = [" -> ".join(["start", *graph["nodes"], "end"])]
        engine.graph.write_text(json.dumps(graph))
        return engine.run(*overrides, **options)

    return run


def fixed(returned, before="pass"):
    return {"role": "mine.py:Fixed", "returned": returned, "before": before}


def test_racing_drops_a_loser_and_a_twin_after_a_few_dives(engine, run):
    race = {"step": "evaluate", "race": True}
    returned = "candsfrac, True", "2 * candsfrac, True", "-candsfrac + obj, True"
    summary = run(*([fixed(r), race] for r in returned))
    assert (summary["dropped"], summary["failures"]) == ({"outraced": 1, "twin": 1}, {})
    counts = engine.stored("SELECT count(*) FROM dives GROUP BY scorer")
    assert {(4,), (8,)} <= set(counts)


def test_tuning_mends_a_bad_constant_the_same_way_on_any_number_of_workers(run):
    tune = {"step": "tune", "rounds": 8, "samples": 8, "instances": 3, "terms": 1}
    chains = [fixed("candsfrac + 0.01 * obj, True"), "evaluate"], ["champion", tune]
    split = "task.split={train: 12, validation: 10, test: 10, tuning: 8}"
    summary = run(*chains, overrides=[split])
    assert summary["best"]["id"] == 2
    assert summary["best"]["test_gap"] < summary["test"]["best of generation 1"]["gap"]
    assert summary["cost"]["calls"] == 0
    assert result(run(*chains, overrides=[split, "workers=1"], out="alone")) == result(summary)


def test_the_winner_loses_the_terms_that_do_nothing(run):
    chain = [fixed("score, True", "score = candsfrac - 0.001 * obj + 0 * depth"), "evaluate"]
    plain, whole = run(chain), run(chain, overrides=["task.simplify=false"], out="whole")
    assert "depth" in whole["best"]["code"]
    assert plain["best"]["code"].startswith("def myheurdiving(candsfrac, obj):")
    assert plain["test"]["winner"] == whole["test"]["winner"]


def test_a_feature_that_the_run_does_not_offer_is_forbidden(run):
    chain = [fixed("depth, True"), "evaluate"]
    assert "depth is not offered" in run(chain, overrides=["task.features=paper"], code=1)["error"]


def test_a_set_is_written_and_scores_as_the_best_of_its_members(engine, many):
    settings = (
        f"task.instances={many / 'auctions'}",
        "task.split={train: 8, validation: 4, test: 8}",
    )
    summary = engine.run(*settings, "task.set_size=3", "nodes.survive={step: complementary}")
    assert len(summary["set"]["members"]) == 3
    files = [many / f"auctions/{name}.lp" for name in summary["instances"]["test"]]
    options = ["--scorer", "out/best-set.py", "--sandbox", "process", "--json"]
    for number, member in enumerate(summary["set"]["members"]):
        ((code,),) = engine.stored(f"SELECT value ->> 'code' FROM candidates WHERE id = {member}")
        (engine.folder / f"{number}.py").write_text(code)
        options += ["--scorer", f"{number}.py"]
    objectives = [row["objective"] for row in engine("eval", *files, *options)["results"]]
    assert objectives[:8] == [max(objectives[8 + n :: 8]) for n in range(8)]
    assert objectives[:8] != objectives[8:16]


def test_several_families_give_a_pareto_front_and_a_winner_by_ratio(engine, many):
    families = {name: {"instances": str(many / name)} for name in ("auctions", "covers")}
    summary = engine.run(
        *("task.instances=null", f"task.families={json.dumps(families)}", "budget.candidates=24"),
        *("nodes.breed.parents=tournament", "nodes.survive={step: nsga2, size: 4}"),
    )
    assert [name[0] for name in summary["instances"]["train"]] == list("acac")
    points = [tuple(member["train_gaps_by_family"].values()) for member in summary["pareto"]]
    assert sorted(points) == sorted(points, key=lambda point: -point[1])
    assert len(list(engine.folder.glob("out/front/*.py"))) == len(set(points)) == len(points)
    assert summary["pareto"][0]["fitness"] == summary["improvements"][-1]["fitness"]
    assert summary["test"]["winner"]["gaps_by_family"].keys() == families.keys()


@pytest.mark.parametrize("graph", EVOLUTIONS, ids=lambda path: path.stem)
def test_every_config_is_free_and_runs(engine, graph, many):
    settings, small = load_graph(graph).settings, "{train: 2, validation: 1, test: 1}"
    families = {name: {"instances": str(many / name)} for name in ("auctions", "covers")}
    source = f"families={json.dumps(families)}" if settings.task.families else "instances=few"
    (engine.folder / "few").symlink_to(many / "auctions")
    overrides = [f"task.{source}", f"task.split={small}", "task.lp=scip", "budget.candidates=16"]
    overrides += (f"nodes.{n}.count=1" for n, node in settings.nodes.items() if "chain" in node)
    if "tuned" in settings.chains:
        overrides.append("chains.tuned.nodes.fit={step: tune, rounds: 2, samples: 4}")
    engine.graph.write_text(graph.read_text())
    summary = engine.run(*overrides, "sandbox.backend=process")
    assert "not an LLM" in summary["provider"]
    assert summary["failures"] == {}


def test_work_counts_against_fitness_and_not_against_the_gap(run):
    chain = [fixed("-candsfrac, False"), "evaluate"]
    free, charged = (run(chain, overrides=[f"task.work_penalty={p}"], out=str(p)) for p in (0, 1))
    assert free["best"]["fitness"] == free["best"]["train_gap"] == charged["best"]["train_gap"]
    assert charged["best"]["fitness"] > free["best"]["fitness"] + 1
