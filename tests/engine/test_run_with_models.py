"""`engine run` through the real SDKs, against the loopback server."""

import json
import threading

import pytest

from tests.support.command import eventually, result, run_arguments
from tests.support.llm_server import INPUT_TOKENS, KEYS, OUTPUT_TOKENS, Raw, Says, by_prompt, fenced
from tests.support.scorers import function_of, scorer


def test_one_graph_runs_through_every_sdk_and_no_key_is_kept(engine, server, monkeypatch):
    for variable, key in KEYS.values():
        monkeypatch.setenv(variable, key)
    winners = []
    for provider in KEYS:
        summary = engine.run(*server.overrides(provider), out=provider)
        assert summary["cost"]["calls"] == 4 + 8 * 2
        assert summary["cost"]["input_tokens"] == 20 * INPUT_TOKENS
        assert summary["cost"]["usd"] is None
        kept = [path.read_bytes() for path in (engine.folder / provider).iterdir()]
        assert b"dummy-" not in b"".join([*kept, (engine.stdout + engine.stderr).encode()])
        winners.append(summary["best"])
    assert winners[0] == winners[1] == winners[2]
    assert not any("auction" in json.dumps(seen.body) for seen in server.seen)


@pytest.mark.parametrize(
    ("first", "told"),
    [
        (fenced(scorer("1 / 0, True")), "ZeroDivisionError"),
        (fenced(scorer(before="import os")), "forbidden: line 2"),
        (Says(scorer(), "truncated"), "cut off"),
        (Says(None), "no Python function"),
    ],
    ids=["raises", "impure", "truncated", "empty"],
)
def test_repair_is_told_the_error(engine, server, first, told):
    server.script.append(first)
    assert engine.run(*server.overrides(), "budget.candidates=1")["failures"] == {}
    assert told in server.seen[1].prompt


def test_failures_get_one_more_try_and_never_win(engine, server):
    server.otherwise = lambda _: fenced(scorer("float('nan'), True"))
    error = engine.run(*server.overrides(), "budget.candidates=4", code=1)["error"]
    assert "no candidate is valid (4 nan)" in error
    assert len(server.seen) == 8
    assert not (engine.folder / "out/best.py").exists()


def test_prompts_carry_evidence_and_reflection_feeds_the_next_program(engine, server):
    server.script += [fenced(scorer("1 / 0, True"), "A bold idea.")] * 2
    lesson = "Prefer cheap columns."
    server.otherwise = lambda s: Says(lesson) if "write no code" in s.prompt else by_prompt(s)
    settings = [*server.overrides(), "llm.concurrency=1", "chains.child.nodes.cross=reflect"]
    engine.run(
        *settings,
        "chains.fresh.edges=[start -> write -> score, {from: score, invalid: "
        "end, valid: fix}, fix -> end]",
        "budget.candidates=5",
    )
    reflection, writing = (seen.prompt for seen in server.seen[4:6])
    for evidence in ("solution on 2 of 2", "program 1 is better on", "A bold idea. (error: Zero"):
        assert evidence in reflection
    assert lesson in writing
    server.seen.clear()
    engine.run(*settings, "evidence=false", out="plain")
    assert not any("# Evidence" in seen.prompt for seen in server.seen)


def test_exchange_takes_replies_from_a_folder_and_resumes(engine):
    arguments = run_arguments("llm.provider=exchange", "budget.candidates=2")
    folder = engine.folder / "exchange"
    first = engine.start(*arguments)
    eventually(lambda: len(list(folder.glob("*.prompt.md"))) == 2)
    first.kill()
    for prompt in folder.glob("*.prompt.md"):
        assert "# Features" in prompt.read_text()
        reply = fenced(scorer(), "Très bien.").text.replace("\n", "\r\n")
        prompt.with_name(prompt.name.replace("prompt", "reply")).write_text(reply, "utf-8-sig")
    first.communicate()
    summary = engine(*arguments)
    assert (summary["best"]["description"], summary["failures"]) == ("Très bien.", {})
    assert not list(folder.glob("*.prompt.md"))


def test_a_models_words_stay_text(engine, server):
    words = "coding: utf-7 <script>alert(1)</script > \x1b[2J\u202e \r\f import os +AAo-exit()"
    server.otherwise = lambda _: fenced(scorer(before="'</pre><img src=x>'"), words)
    shown = engine("run", "graph.yaml", "--out", "out", *(f"--set={o}" for o in server.overrides()))
    page, best = (
        (engine.folder / "out" / name).read_bytes() for name in ("report.html", "best.py")
    )
    assert b"<img" not in page
    assert b"</script" not in page
    assert not {"\x1b", "\u202e"} & set(shown + best.decode())
    assert function_of(best)(*range(13)) == (2, True)


def test_a_lasting_fault_stops_the_run_and_it_resumes(engine, server):
    unbroken = engine.run(*server.overrides(), out="unbroken")
    server.seen.clear()
    quota = Raw(429, {"error": {"code": "insufficient_quota"}})
    server.otherwise = lambda seen: by_prompt(seen) if len(server.seen) <= 7 else quota
    error = engine.run(*server.overrides(), "llm.concurrency=1", code=1)["error"]
    assert "no credit" in error
    assert not (engine.folder / "out/summary.json").exists()
    assert len(server.seen) == 8
    server.otherwise = by_prompt
    assert result(engine.run(*server.overrides())) == result(unbroken)
    assert len(server.seen) == 21


def test_a_misspelt_model_can_be_put_right_in_the_same_folder(engine, server):
    server.otherwise = lambda _: Raw(404, {"error": {"message": "no such model"}})
    assert "llm.model" in engine.run(*server.overrides(), "llm.model=tset", code=1)["error"]
    server.otherwise = by_prompt
    assert engine.run(*server.overrides())["candidates"] == 12


def test_calls_overlap_up_to_the_limit(engine, server):
    together = threading.Barrier(3, timeout=60)

    def when_three_wait(seen):
        together.wait()
        return by_prompt(seen)

    server.otherwise = when_three_wait
    engine.run(
        *server.overrides(), "llm.concurrency=3", "budget.candidates=9", "nodes.seed.count=9"
    )
    assert (server.most_at_once, len(server.seen)) == (3, 9)


def test_solving_goes_on_while_a_model_thinks_and_minutes_end_the_wait(engine, server):
    server.script.append(Raw(body="{", manner="drip"))
    summary = engine.run(*server.overrides(), "budget.minutes=0.1")
    assert summary["candidates"] == 3


@pytest.mark.parametrize("budget", ["budget.tokens=12000", "budget.usd=0.012"])
def test_a_budget_holds_with_calls_in_flight_and_raising_it_continues(engine, server, budget):
    settings = [*server.overrides(), "llm.price={input: 1, output: 1}", "llm.max_tokens=100"]
    cost = engine.run(*settings, budget)["cost"]
    assert server.seen[0].body["max_tokens"] == 100
    assert 6000 < len(server.seen) * (INPUT_TOKENS + OUTPUT_TOKENS) <= 12000
    assert cost["usd"] == pytest.approx(len(server.seen) * 0.0008)
    raised = engine.run(*settings, "budget.usd=1")
    assert len(server.seen) == 20
    assert result(raised) == result(engine.run(*settings, out="unbroken"))


def test_a_budget_too_small_for_one_reply_spends_nothing(engine, server):
    assert (
        "allows no candidate" in engine.run(*server.overrides(), "budget.tokens=9", code=1)["error"]
    )
    assert not server.seen


def test_a_prompt_that_the_server_refuses_costs_one_candidate_not_the_run(engine, server):
    too_long = Raw(400, {"error": {"code": "context_length_exceeded"}})
    server.otherwise = lambda _: too_long
    assert "more context" in engine.run(*server.overrides(), code=1)["error"]
    server.otherwise = lambda seen: too_long if "Program 1" in seen.prompt else by_prompt(seen)
    assert engine.run(*server.overrides())["failures"] == {"refused": 8}


def test_a_lost_reply_counts_against_the_budget(engine, server):
    server.otherwise = lambda _: Raw(body='{"choices": [', manner="cut")
    settings = [*server.overrides(), "budget.tokens=60000", "llm.max_tokens=20000"]
    for _ in range(2):
        assert "allows no candidate" in engine.run(*settings, code=1)["error"]
        assert len(server.seen) == 2


def test_the_last_of_a_budget_finishes_candidates_already_begun(engine, server):
    settings = ["llm.concurrency=1", "llm.max_tokens=100", "nodes.breed.count=8"]
    summary = engine.run(*server.overrides(), *settings, "budget.tokens=12500")
    assert summary["cost"]["calls"] <= 12, "4 to seed, and too few for 8 crossovers and a mutation"
    assert summary["candidates"] > 4
