"""Whatever stops a run, the same command finishes it."""

import os
import resource
import shutil
import signal
import sqlite3
import threading
import time
from contextlib import suppress
from functools import partial
from random import Random

import psutil
import pytest

from sandbox.container import LABEL
from tests.support.command import eventually, result, run_arguments, running
from tests.support.llm_server import Raw, by_prompt, fenced
from tests.support.scorers import scorer

KILLS = int(os.environ.get("FATHOM_KILLS", 8))
CONCURRENCY = 2


def stored_replies(engine, out):
    with suppress(sqlite3.OperationalError):  # Killed before it had made its store.
        if (engine.folder / out / "run.sqlite").exists():
            return engine.stored("SELECT count(*) FROM replies", out)[0][0]
    return 0


def test_kills_lose_no_reply_and_change_no_result(engine, server):
    settings = [*server.overrides(), f"llm.concurrency={CONCURRENCY}", "budget.candidates=40"]
    unbroken = engine.run(*settings, out="unbroken")
    rng, kills, runs = Random(0), 0, 0
    while kills < KILLS:
        out = f"run{runs}"
        stored, asked = stored_replies(engine, out), len(server.seen)
        process = engine.start(*run_arguments(*settings, out=out))
        # Moments are tied to progress, so that they spread over the run on any machine.
        for _ in range(rng.choice((1, 2, 4, 7, 7, 7, 7))):
            process.stderr.readline()
        if rng.random() < 0.6:
            due = asked + rng.randint(1, 12)
            eventually(lambda due=due, p=process: len(server.seen) >= due or p.poll() is not None)
        time.sleep(rng.uniform(0, 0.05))
        process.kill()
        process.communicate()
        killed = process.returncode == -signal.SIGKILL
        assert killed or process.returncode == 0
        # Only calls that were still on the wire can be missing.
        unanswered = len(server.seen) - asked - (stored_replies(engine, out) - stored)
        assert unanswered <= CONCURRENCY * killed
        kills += killed
        if kills == KILLS or (engine.folder / out / "summary.json").exists():
            missing = unbroken["cost"]["calls"] - stored_replies(engine, out)
            asked = len(server.seen)
            assert result(engine.run(*settings, out=out)) == result(unbroken)
            assert len(server.seen) - asked == missing
            runs += 1


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=str)
def test_nothing_outlives_an_engine_stopped_in_mid_dive(engine, server, backend, how, request):
    docker = request.getfixturevalue("docker_client") if backend == "docker" else None

    def containers():
        listed = docker.api.containers(all=True, filters={"label": LABEL}) if docker else []
        return {container["Id"] for container in listed}

    earlier = containers()
    server.script += [Raw(body="{", manner="drip"), fenced(scorer(before="while True: pass"))]
    settings = [*server.overrides(), f"sandbox.backend={backend}", "task.limits.scorer_seconds=999"]
    # A shell starts a background job, and so its children, with SIGINT ignored.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    process = engine.start(*run_arguments(*settings), preexec_fn=heed)
    eventually(lambda: stored_replies(engine, "out") == 3)
    time.sleep(0.5)
    children, started = psutil.Process(process.pid).children(recursive=True), containers() - earlier
    assert started if docker else children

    process.send_signal(how)

    process.wait(timeout=60)
    assert process.returncode == (130 if how == signal.SIGINT else -how)
    assert "Traceback" not in process.communicate()[1]
    assert eventually(lambda: not running(children) and not containers() & started)
    assert stored_replies(engine, "out") == 3


def test_a_second_engine_is_turned_away(engine, server):
    go_on = threading.Event()
    server.otherwise = lambda seen: go_on.wait(120) and by_prompt(seen)
    first = engine.start(*run_arguments(*server.overrides()))
    eventually(lambda: server.seen)
    assert "another engine is running" in engine.run(*server.overrides(), code=1)["error"]
    go_on.set()
    first.communicate()
    assert first.returncode == 0


def test_a_disk_that_fills_up_damages_nothing(engine):
    unbroken = engine.run(out="unbroken")
    for size in (20_000, 200_000, 450_000):

        def limit(size=size):
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

        assert "disk full" in engine.run(out=f"out{size}", code=1, preexec_fn=limit)["error"]
        assert result(engine.run(out=f"out{size}")) == result(unbroken)


def test_raising_the_budget_continues_as_if_it_had_always_been_so(engine):
    assert engine.run("budget.candidates=6")["candidates"] == 6
    assert result(engine.run("workers=1")) == result(engine.run(out="unbroken"))


def test_a_changed_graph_or_instance_is_named_and_a_move_is_no_change(engine, auctions):
    first = engine.run()
    changed = engine.run("nodes.survive.size=3", "task.limits.max_depth=5", code=2)["error"]
    assert "nodes.survive.size was 4, and is 3" in changed
    assert "task.limits.max_depth was 10000, and is 5" in changed
    moved = shutil.copytree(auctions, engine.folder / "moved")
    assert result(engine.run("task.instances=moved", "nodes.survive.size=4")) == result(first)
    edited = moved / "auction3.lp"
    edited.write_text(edited.read_text().replace("<= 1", "<= 2", 1))
    assert "instance auction3 has changed" in engine.run("task.instances=moved", code=2)["error"]
