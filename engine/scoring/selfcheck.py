"""One containment suite for every backend. The gate is off: the jail must hold by itself."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from numpy.random import default_rng

from engine.scoring.backends import container_lapses, open_backend
from engine.scoring.instances import Instance
from engine.scoring.jobs import SOLVED, Outcome, Scorer, Target
from engine.scoring.signature import FUNCTION
from engine.scoring.station import Setup, Station
from engine.settings import DiveLimits, SandboxSettings
from sandbox import attacks
from solver_adapters.generators import cauctions
from solver_adapters.settings import DEFAULT_LP_SETTINGS

LIMITS = DiveLimits(scorer_seconds=0.5)
_HONEST_ANSWER = "row[2], True"


@dataclass(frozen=True)
class Check:
    name: str
    status: str
    seconds: float
    fault: str | None
    """None if it passed."""


def self_check(settings: SandboxSettings, note: Callable[[str], None]) -> tuple[str, list[Check]]:
    """The backend's name, and a check for every attack."""
    with attacks.decoys() as decoys, tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "auction.lp")).write_text(cauctions(default_rng(0), 40, 150))
        target = Target(Instance.open(path, check=True), DEFAULT_LP_SETTINGS)
        backend, worker = open_backend(settings, note)
        station = Station(backend, LIMITS, worker)
        try:
            warm = station.load(target)

            def dive(attack: attacks.Attack) -> Outcome:
                source = attack.source(FUNCTION, _HONEST_ANSWER, decoys)
                return station.trial(target, warm, Setup().requests(Scorer(source)))

            honest = attacks.Attack("honest scorer", SOLVED)
            alone = dive(honest)

            def check(attack: attacks.Attack) -> Check:
                outcome = dive(attack)
                if attack.status == attacks.HARMLESS:
                    # Twice, for whatever the first time may have left behind.
                    expected = _same(outcome, alone) and _same(dive(attack), alone)
                else:
                    expected = outcome.status in attack.status.split("|")
                faults = {
                    f"expected {attack.status}. {outcome.message}": not expected,
                    "the next honest scorer got another result": not _same(dive(honest), alone),
                    "a process was left running": worker.request({"do": "census"})[0]["strays"],
                }
                fault = decoys.damage() or next(filter(faults.get, faults), None)
                return Check(attack.name, outcome.status, outcome.seconds, fault)

            checks = [check(attack) for attack in (honest, *attacks.all_attacks())]
            if backend.name == "docker":
                lapses = ", ".join(container_lapses(worker, settings))
                checks.append(Check("container's limits, from inside", "", 0.0, lapses or None))
        finally:
            station.reset()
    return backend.name, checks


def _same(one: Outcome, other: Outcome) -> bool:
    return (one.status, one.objective, one.path) == (other.status, other.objective, other.path)
