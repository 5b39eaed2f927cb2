"""The self-check of `engine doctor`, with the gate off, on every backend."""

import pytest

from engine.scoring.selfcheck import self_check
from engine.settings import SandboxSettings
from sandbox.attacks import all_attacks
from sandbox.errors import SandboxError


@pytest.fixture(scope="module")
def checks(backend):
    used, results = self_check(SandboxSettings(backend=backend), print)
    assert used == backend
    return {check.name: check for check in results}


@pytest.mark.parametrize("name", ["honest scorer", *(attack.name for attack in all_attacks())])
def test_it_ends_as_it_must_and_harms_nothing(checks, name):
    assert checks[name].fault is None


def test_doctor_also_checks_the_container_from_inside(engine, backend):
    report = engine("doctor", "--sandbox", backend, "--json")
    names = [check["name"] for check in report["checks"]]
    assert report["passed"]
    assert ("container's limits, from inside" in names) == (backend == "docker")


def test_a_missing_runtime_is_refused_with_no_weaker_stand_in(docker_client):
    with pytest.raises(SandboxError, match="no-such-runtime"):
        self_check(SandboxSettings(backend="auto", runtime="no-such-runtime"), print)
