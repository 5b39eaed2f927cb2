import asyncio
import os
import signal

import numpy as np
import psutil
import pytest

from engine.scoring.instances import Instance
from engine.scoring.jobs import Scorer, Target
from engine.scoring.pool import Pool
from engine.scoring.station import Setup, Station
from engine.settings import DiveLimits, SandboxSettings
from sandbox.backend import Worker
from tests.support.command import eventually
from tests.support.scorers import scorer

SCORERS = [
    Scorer(scorer("candsfrac, True")),
    Scorer(scorer("-candsfrac * obj, False")),
    Scorer(scorer("pscostup - pscostdown, candsfrac > 0.4")),
    Scorer(built_in=("pseudocost",)),
]


@pytest.fixture(scope="module")
def targets(auctions):
    return [Target(Instance.open(path, True), "steep") for path in sorted(auctions.iterdir())]


def pool_of(backend="process", workers=1, notes=print, **settings):
    return Pool(SandboxSettings(backend=backend, **settings), workers, DiveLimits(), notes)


def dive_all(pool, jobs):
    async def dives():
        return await asyncio.gather(*(pool.trial(*job, keep=True) for job in jobs))

    outcomes = asyncio.run(dives())
    return {job: (o.status, o.objective, o.path) for job, o in zip(jobs, outcomes, strict=True)}


@pytest.fixture(scope="module")
def alone(targets):
    """Each dive as the first on its instance."""
    results = {}
    for one in SCORERS:
        with pool_of() as pool:
            results |= dive_all(pool, [(target, one) for target in targets])
    assert {status for status, _, _ in results.values()} == {"solved"}
    return results


def test_order_workers_and_backend_change_no_result(backend, alone):
    with pool_of(backend, workers=3) as pool:
        assert dive_all(pool, list(alone)[::-1]) == alone


def test_the_cache_keeps_to_its_memory_and_changes_no_result(alone):
    with pool_of(cache_mb=1) as pool:
        assert dive_all(pool, list(alone)) == alone
        assert len(pool._slots[0].warm) == 1


def test_training_instances_are_loaded_once(alone, targets, monkeypatch):
    loads, load = [], Station.load
    monkeypatch.setattr(Station, "load", lambda self, t: loads.append(t) or load(self, t))
    with pool_of() as pool:
        for job in alone:
            dive_all(pool, [job])
    assert loads == targets


def test_a_killed_worker_is_replaced_and_nobody_is_blamed(backend, alone, request):
    notes = []
    with pool_of(backend, notes=notes.append) as pool:
        dive_all(pool, list(alone)[:3])
        worker = pool._slots[0].station._worker
        if backend == "docker":
            request.getfixturevalue("docker_client").api.kill(worker.container)
        else:
            os.kill(worker._process.pid, signal.SIGKILL)
        assert dive_all(pool, list(alone)) == alone
    assert sum(note.startswith("Replacing a worker") for note in notes) == 1


@pytest.mark.parametrize("victim", ["jail's parent", "warm instance", "scorer", "dive"])
def test_a_process_killed_in_mid_dive_costs_only_time(targets, alone, victim):
    slow = Scorer("sum(range(3 * 10**7))\n" + SCORERS[0].source)
    with pool_of() as pool:
        worker = psutil.Process(pool._slots[0].station._worker._process.pid)
        (jail,) = worker.children()
        eventually(lambda: not jail.children())

        async def disturbed():
            dive = pool.trial(targets[0], slow)
            (inmate,) = eventually(jail.children)
            (warm,) = set(worker.children()) - {jail}
            victims = {"jail's parent": jail, "warm instance": warm, "scorer": inmate}
            (victims.get(victim) or warm.children()[0]).kill()
            return await dive

        outcome = asyncio.run(disturbed())
    assert (outcome.status, outcome.objective, outcome.path) == alone[targets[0], SCORERS[0]]


class LyingWorker(Worker):
    """Claims to have found `values`, and what they are worth."""

    def __init__(self, values):
        self._values = values

    def request(self, header, body=b""):
        if header["do"] == "load":
            return {}, b""
        return {"status": "found", "objective": 1e9}, np.array(self._values, float).tobytes()

    write = read = last_words = kill = close = None


@pytest.mark.parametrize(
    ("value", "status", "objective"),
    [
        (0, "solved", 0),
        (1, "rejected", None),
        (0.001, "rejected", None),
        (np.nan, "rejected", None),
    ],
)
def test_the_host_believes_only_what_it_has_checked(targets, value, status, objective):
    station = Station(None, DiveLimits(), LyingWorker([value] * 150))
    outcome = station.trial(targets[0], station.load(targets[0]), Setup().requests(SCORERS[0]))
    assert (outcome.status, outcome.objective) == (status, objective)
