"""Training in the `Dockerfile`'s training stage."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import asdict
from importlib.resources import files
from pathlib import Path
from typing import Any

from docker.errors import APIError
from docker.types import DeviceRequest, LogConfig, Mount

import lns_model
from engine.errors import EngineError, InputError
from engine.scoring.backends import BASE_IMAGE_VARIABLE, base_image
from lns_model.recipe import Recipe
from sandbox.container import DOCKER_ERRORS, Container
from sandbox.errors import SandboxError
from sandbox.image import ensure_image

_ALL_GPUS = [DeviceRequest(count=-1, capabilities=[["gpu"]])]


def training_image(client: Any, note: Callable[[str], None]) -> str:
    sources = Path(lns_model.__file__).parent.glob("*.py")
    context = {f"lns_model/{source.name}": source.read_bytes() for source in sources}
    context["Dockerfile"] = (files("engine") / "assets/Dockerfile").read_bytes()

    def on_build(tag: str) -> None:
        note(f"Building the image {tag}. The first time, torch takes some minutes and 6 GB")

    arguments = {BASE_IMAGE_VARIABLE: base_image()}
    return ensure_image(client, "training", context, arguments, on_build)


def train_in_container(
    client: Any,
    image: str,
    dataset: Path,
    out: Path,
    recipe: Recipe,
    on_step: Callable[[int, int], None],
) -> dict[str, Any]:
    # The same paths inside, so that messages name the user's own.
    dataset, out = dataset.resolve(), out.resolve()
    writable = {dataset: False, out: True}
    mounts = [Mount(str(path), str(path), "bind", not may) for path, may in writable.items()]
    command = [str(dataset), str(out), json.dumps(asdict(recipe))]
    try:
        try:
            container = _start(client.api, image, command, mounts, _ALL_GPUS)
        except APIError:  # Asking is the one sure way to learn whether a daemon has GPUs.
            container = _start(client.api, image, command, mounts, [])
    except DOCKER_ERRORS as error:
        raise SandboxError(f"Docker cannot start the training: {error}") from error
    with closing(container):
        for message in _messages(container):
            if "unusable" in message:
                raise InputError(message["unusable"])
            if "result" in message:
                return dict(message["result"])
            on_step(*message["step"])
        raise EngineError(f"the training container has ended early. {container.last_words()}")


def _start(
    api: Any, image: str, command: list[str], mounts: list[Any], gpus: list[Any]
) -> Container:
    host_config = api.create_host_config(
        mounts=mounts,
        device_requests=gpus,
        network_mode="none",
        cap_drop=["ALL"],
        security_opt=["no-new-privileges:true"],
        log_config=LogConfig(type="none"),
        auto_remove=True,
    )
    # In a rootless daemon, root is the user.
    rootless = "name=rootless" in api.info()["SecurityOptions"]
    created = api.create_container(
        image,
        command,
        user="0:0" if rootless else f"{os.getuid()}:{os.getgid()}",
        stdin_open=True,
        host_config=host_config,
        use_config_proxy=False,
    )
    return Container(api, created["Id"])


def _messages(container: Container) -> Iterator[dict[str, Any]]:
    unfinished = b""
    with suppress(EOFError):
        while data := container.read(1 << 16):
            *lines, unfinished = (unfinished + data).split(b"\n")
            yield from map(json.loads, lines)
