"""Islands, steady state, MAP-Elites and the bandit; and `engine check`."""

import asyncio
import json
from collections import Counter
from pathlib import Path
from random import Random

from engine import Candidate, ChainContext, Evaluation, StepContext
from engine.commands.check import check
from engine.graph.bandit import Bandit
from engine.graph.survival import MapElites
from tests.support.command import result

SEARCH = Path(__file__).parents[2] / "configs/search"


def member(number, fitness, trail=(), cost=0.0, **metrics):
    evaluation = Evaluation("valid", "", (fitness,), fitness, metrics=metrics)
    return Candidate(number, 1, "", "", evaluation, (), trail, cost)


def with_graph(engine, auctions, name, *overrides, **options):
    engine.graph.write_text((SEARCH / f"{name}.yaml").read_text())
    small = f"task={{instances: {auctions}, lp: scip, split: {{train: 2, validation: 1, test: 1}}}}"
    return engine.run(small, "sandbox.backend=process", *overrides, **options)


def lineage(engine):
    rows = engine.stored("SELECT id, value ->> 'parents' FROM candidates")
    return {number: json.loads(parents) for number, parents in rows}


def test_islands_breed_apart_until_their_best_migrate(engine, auctions):
    with_graph(engine, auctions, "islands", "budget.candidates=60")
    home = dict(enumerate("".join(i * n for n in (4, 8, 8) for i in "abc"), 1))
    crossings = [
        (child, home[parent] + home[child])
        for child, parents in lineage(engine).items()
        for parent in parents
    ]
    assert {way for child, way in crossings if child <= 36} == {"aa", "bb", "cc"}
    assert {way for child, way in crossings if child > 36} & {"ab", "bc", "ca"}


def test_steady_state_lags_by_its_window_and_resumes_to_the_same_result(engine, auctions):
    def run(*overrides, **options):
        settings = "nodes.breed.window=3", "budget.candidates=30", *overrides
        return result(with_graph(engine, auctions, "steady-state", *settings, **options))

    whole = run()
    lags = {child - p for child, parents in lineage(engine).items() for p in parents if p > 10}
    assert min(lags) == 3
    run("budget.candidates=17", "workers=1", out="broken")
    assert run(out="broken") == whole


def test_map_elites_keeps_the_best_of_each_cell():
    entrants = [member(1, 1.0, up=0.0), member(2, 2.0, up=0.1), member(3, 9.0, up=1.0)]
    chosen = MapElites(dimensions=["up"], bins=2).select(StepContext([], entrants, Random(0)))
    assert [candidate.id for candidate in asyncio.run(chosen)] == [1, 3]


def test_the_bandit_prefers_gain_for_cost_and_forgets_no_arm():
    arms = {"good": (1.0, 1.0), "dear": (1.0, 10.0), "bad": (9.0, 1.0)}
    made = enumerate([*arms.items()] * 10)
    history = [member(n, fitness, (arm,), cost) for n, (arm, (fitness, cost)) in made]
    context = ChainContext(None, [member(99, 5.0)], Random(0), print, history)

    async def choices():
        return Counter([await Bandit().choose([*arms], context) for _ in range(500)])

    counts = asyncio.run(choices())
    assert counts["good"] > 400
    assert min(counts["dear"], counts["bad"]) > 10


def test_check_predicts_the_calls_of_a_run(engine, server):
    overrides = [*server.overrides(), "llm.price={input: 1, output: 5}", "budget.candidates=14"]
    (predicted,) = check(engine.graph, overrides, mermaid=False).data["estimate"]
    assert not server.seen
    assert predicted["calls"] == engine.run(*overrides)["cost"]["calls"] == 24
    assert predicted["calls_if_all_fail"] == 28
    assert predicted["usd"] > 0


def test_check_draws_a_graph_that_still_lacks_its_key(engine):
    text = engine("check", "graph.yaml", "--set", "llm={provider: openai, model: m}")
    assert "─ invalid ─> fix" in text
    assert "map-elites" in text
    assert "needs a key in OPENAI_API_KEY" in text
    assert "-->|budget_left|" in check(engine.graph, [], mermaid=True).text
