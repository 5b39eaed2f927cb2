import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings
from numpy.random import default_rng

from engine.scoring.backends import base_image
from sandbox.container import connect
from sandbox.errors import SandboxError
from solver_adapters.generators import cauctions
from tests.support.command import Engine
from tests.support.llm_server import LLMServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Docker tests take turns: some look at which containers are running."""
    for item in items:
        if "docker" in item.name or "docker_client" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("docker"))


@pytest.fixture(autouse=True)
def no_real_keys(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "ANTHROPIC_", "ENGINE_API_KEY")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def docker_client():
    """The tests pull nothing, so the base image must be there already."""
    unavailable = pytest.fail if os.environ.get("FATHOM_REQUIRE_DOCKER") else pytest.skip
    try:
        client = connect()
    except SandboxError as error:
        unavailable(str(error))
    if not client.api.images(base_image(), quiet=True):
        unavailable(f"pull {base_image()}, or set ENGINE_BASE_IMAGE")
    return client


@pytest.fixture(scope="session", params=["process", "docker"])
def backend(request):
    if request.param == "docker":
        request.getfixturevalue("docker_client")
    elif sys.platform != "linux":
        pytest.skip("the process backend needs Linux")
    return request.param


@pytest.fixture(scope="session")
def auctions(tmp_path_factory) -> Path:
    """Six small instances with fractional root LPs."""
    folder = tmp_path_factory.mktemp("auctions")
    for number in range(6):
        (folder / f"auction{number}.lp").write_text(cauctions(default_rng(number), 40, 150))
    return folder


@pytest.fixture
def engine(tmp_path, auctions):
    """The real command, in a folder of its own that holds a small `graph.yaml`."""
    command = Engine(tmp_path, auctions)
    yield command
    command.close()


@pytest.fixture
def server():
    with LLMServer() as running:
        yield running
