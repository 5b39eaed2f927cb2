from pathlib import Path

import pytest

from engine.errors import InputError
from engine.graph.spec import load_graph

QUICKSTART = Path(__file__).parents[2] / "configs/quickstart.yaml"


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("budget:", "budgte:", ":5: budgte: unknown key 'budgte'; did you mean 'budget'"),
        ("candidates: 12", "candidate: 12", ":6: .*did you mean 'candidates'"),
        ("candidates: 12", "candidates: many", ":6: budget.candidates: should be a valid integer"),
        ("candidates: 12", "candidates: 0", ":6: .*greater than or equal to 1"),
        ("candidates: 12", "candidates: true", ":6: budget.candidates: .*valid integer"),
        ("candidates: 12", "candidates: 1,000", ":6: budget.candidates"),
        ("backend: process", "backend: dokcer", ":8: .*did you mean 'docker'"),
        ("lp: unscaled-steep", "lp: stepe", ":4: .*did you mean 'steep'"),
        ("write: generator", "write: generater", ":11: .*did you mean 'generator'"),
        ("cross: crossover", "cross: {role: crossover, parent: 3}", ":14: .*mean 'parents'"),
        ("cross: crossover", "cross: elitist", ":14: .*belongs outside the chains"),
        ("cross: crossover", "cross: nowhere.py:Role", ":14: .*cannot load"),
        ("invalid: fix", "invalide: fix", ":12: .*did you mean 'invalid'"),
        ("chain: child", "chain: chlid", ":18: .*did you mean 'child'"),
        ("breed -> survive", "breed -> survivor", ":23: .*did you mean 'survive'"),
        ("breed -> survive", "breed -> breed", ":18: .*no way leads from here to end"),
        ("budget_left: breed", "budget_left: seed", ":18: .*no edge leads here"),
        ("budget_left: breed", "stagnating: breed", ":20: .*goes on when the budget is spent"),
        (", else: end", "", ":22: .*add 'else'"),
        ("sandbox:", "budget:", ":7: not valid YAML: found duplicate key"),
        ("  candidates", "\tcandidates", ":6: not valid YAML"),
    ],
)
def test_a_fault_is_named_with_its_line(engine, right, wrong, message):
    engine.graph.write_text(engine.graph.read_text().replace(right, wrong))
    with pytest.raises(InputError, match=f"graph.yaml{message}"):
        load_graph(engine.graph)


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("budget.candiates=5", "--set budget.candiates: .*did you mean 'candidates'"),
        ("llm.provider=opnai", "--set llm.provider: .*did you mean 'openai'"),
        ("llm.provider=compatible", "needs llm.base_url"),
        ("task.instances=generate:setcovre", "did you mean 'setcover'"),
        ("seed", "expected KEY=VALUE"),
        ("budget.candidates=null", "sure to end"),
    ],
)
def test_a_wrong_override_is_named(engine, override, message):
    with pytest.raises(InputError, match=message):
        load_graph(engine.graph, [override])


def test_a_dollar_budget_needs_a_price(engine, server):
    with pytest.raises(InputError, match=r"price is not known"):
        load_graph(engine.graph, [*server.overrides(), "budget.usd=1"])


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("---\n# réglé\n" + text.replace("0.001", "1e-3")).encode(),
    ],
)
def test_a_graph_reads_the_same_however_it_was_saved(engine, save):
    text = engine.graph.read_text().replace("budget:", "budget:\n  minutes: 0.001")
    engine.graph.write_text(text)
    clean = load_graph(engine.graph).settings
    engine.graph.write_bytes(save(text))
    assert load_graph(engine.graph).settings == clean


@pytest.mark.parametrize(
    "text",
    [
        "#" * 300_000,
        "a: " + "[" * 10_000 + "]" * 10_000,
        "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
        "a: &a [*a]",
    ],
    ids=["large", "deep", "doubling aliases", "holding itself"],
)
def test_a_graph_past_a_limit_is_refused(engine, text):
    engine.graph.write_text(text)
    with pytest.raises(InputError, match="limit"):
        load_graph(engine.graph)


def test_a_python_tag_runs_nothing(engine):
    marker = engine.folder / "marker"
    engine.graph.write_text(f"seed: !!python/object/apply:os.mkdir ['{marker}']\n")
    with pytest.raises(InputError):
        load_graph(engine.graph)
    assert not marker.exists()


def test_the_quickstart_is_free_and_takes_every_documented_override(server, tmp_path):
    assert not any(p.is_llm for p in load_graph(QUICKSTART).providers.values())
    overrides = {
        **{"seed": 3, "workers": 1, "task.kind": "diving", "task.instances": str(tmp_path)},
        **{f"llm.{key}": value for key, value in server.settings().items()},
        **{"llm.concurrency": 2, "llm.price.input": 1.0, "llm.price.output": 2.0},
        **{"budget.candidates": 7, "budget.usd": 0.5, "budget.minutes": 2.0},
        **{"sandbox.backend": "process", "nodes.seed.count": "3"},
    }
    settings = load_graph(QUICKSTART, [f"{k}={v}" for k, v in overrides.items()]).settings
    for key, value in overrides.items():
        found = settings.model_dump()
        for part in key.split("."):
            found = found[part]
        assert found == value
