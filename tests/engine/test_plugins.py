"""Roles, steps and providers of the user's own, and the contract tests for them."""

import random

import pytest

from engine import PopulationStep, Program, Role, check_role, check_step
from engine.errors import InputError
from engine.graph import registry
from engine.graph.spec import load_graph
from tests.support.llm_server import INPUT_TOKENS, KEYS, LLMServer, Says, by_prompt, fenced
from tests.support.scorers import scorer

FAULTY = """
import os
from engine import ChainStep, PopulationStep, Provider, Reply, Router

def fail_once():
    if not os.path.exists("mended"):
        raise KeyError("oops")

class Score(ChainStep):
    async def judge(self, draft, context):
        fail_once()
        return draft, await context.task.score(draft.code)

class Keep(PopulationStep):
    async def select(self, context):
        fail_once()
        return context.offspring

class Canned(Provider):
    class Options(Provider.Options):
        returned: str

    async def complete(self, request):
        fail_once()
        return Reply(f"def myheurdiving(candsfrac): return {self.options.returned}", 1, 1)
"""


@pytest.mark.parametrize(
    ("override", "blamed"),
    [
        ('chains.child.nodes.score={step: "my.py:Score"}', "step Score at node score"),
        ('nodes.survive={step: "my.py:Keep"}', "step Keep at node survive"),
        ('llm={provider: "my.py:Canned", options: {returned: "1, 1"}}', "provider Canned"),
    ],
    ids=["chain", "population", "provider"],
)
def test_a_plug_in_that_raises_is_named_and_the_run_resumes(engine, override, blamed):
    (engine.folder / "my.py").write_text(FAULTY)
    error = engine.run(override, "budget.candidates=6", code=1)["error"]
    assert error.startswith(f"{blamed} raised KeyError('oops')")
    assert "my.py, line 7" in error
    (engine.folder / "mended").touch()
    assert engine.run(override, "budget.candidates=6")["candidates"] == 6


def test_a_template_sees_thoughts_and_notes_and_never_runs_what_a_model_wrote(engine, server):
    lesson = "Trust {{ 7 * 7 }} less."
    server.otherwise = lambda seen: Says(lesson) if "Why?" in seen.prompt else by_prompt(seen)
    write = "Heed {{ thought }} Earlier: {{ notes | length }}. Try {{ pick(features) }}."
    node = f'{{role: prompt, parents: 1, think: "Why?", write: "{write}"}}'
    overrides = f"chains.child.nodes.cross={node}", "nodes.breed.count=1", "budget.candidates=6"
    engine.run(*server.overrides(), *overrides)
    asked = [seen.prompt.rpartition("# Task\n\n")[2] for seen in server.seen]
    heeding = [task.partition(" Try")[0] for task in asked if task.startswith("Heed")]
    assert heeding == [f"Heed {lesson} Earlier: {count}." for count in (0, 1)]


def test_each_node_has_its_own_model_key_and_price(engine, server, monkeypatch):
    for variable, key in KEYS.values():
        monkeypatch.setenv(variable, key)
    with LLMServer() as other:
        llm = other.settings("anthropic") | {"price": {"input": 1000, "output": 0}}
        node = {"role": "mutation", "llm": llm}
        overrides = *server.overrides("openai"), "llm.price={input: 1, output: 0}"
        overrides += f"chains.child.nodes.mutate={node}", "budget.candidates=6"
        for _ in ("run", "resume"):
            cost = engine.run(*overrides)["cost"]
            assert cost["usd"] == pytest.approx((6 + 2 * 1000) * INPUT_TOKENS / 1e6)
    for listener, count, foreign in ((server, 6, "anthropic"), (other, 2, "openai")):
        assert len(listener.seen) == count
        assert KEYS[foreign][1] not in repr(listener.seen)


def test_what_the_critic_drops_is_never_scored(engine, server):
    def answer(seen):
        if "VERDICT" in seen.prompt:
            return Says("It is a constant.\n\n**Verdict:** DROP")
        return fenced(scorer("12345, True")) if "combines" in seen.prompt else by_prompt(seen)

    server.otherwise = answer
    overrides = "chains.child.nodes.mutate=critic", "budget.candidates=6"
    summary = engine.run(*server.overrides(), *overrides)
    assert (summary["dropped"], summary["failures"]) == ({"screened": 2}, {})


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ('chains.child.nodes.cross={role: prompt, write: "{{ parent }}"}', "uses parent; it has"),
        ('chains.child.nodes.cross={role: prompt, write: "{% if"}', "line 1 of a template"),
        ("chains.child.nodes.cross={role: champion, llm: {model: x}}", "asks no model"),
        ("chains.child.nodes.cross={role: mutation, llm: {modle: x}}", "did you mean 'model'"),
        ("chains.child.nodes.cross=bandit", "a router"),
        ("nodes.survive={step: migrate, source: mian}", "did you mean 'main'"),
        ("nodes.breed.window=4", "window and select go together"),
        ("nodes.breed.parents=rankd", "did you mean 'ranked'"),
        ("llm.options.colour=red", "unknown key 'colour'"),
        ("sandbox.backend=dokcer", "did you mean 'docker'"),
        ("task.kind=brnching", "did you mean 'branching'"),
    ],
)
def test_a_fault_in_the_wiring_is_refused(engine, override, message):
    with pytest.raises(InputError, match=message):
        load_graph(engine.graph, [override])


def test_built_in_roles_and_population_steps_keep_the_contracts():
    needs = {"given": {"programs": ["x"]}, "prompt": {"write": "x"}, "migrate": {"source": "a"}}
    made = [
        point.load()(**needs.get(name, {}))
        for kind in ("role", "step")
        for name, point in registry.installed(kind).items()
    ]
    checked = [node for node in made if isinstance(node, Role | PopulationStep)]
    for node in checked:
        (check_role if isinstance(node, Role) else check_step)(node)
    assert len(checked) >= 15


class Unseeded(Role):
    async def propose(self, context):
        return Program(str(random.random()))


class Chatty(Role):
    async def propose(self, context):
        return await context.write(await context.think("Why?"))


@pytest.mark.parametrize(("role", "fault"), [(Unseeded, "repeat"), (Chatty, "2 calls")])
def test_the_contract_catches_a_role_that_breaks_it(role, fault):
    with pytest.raises(AssertionError, match=fault):
        check_role(role())
