"""Sandbox backends: their protocol, the two built in, and the choice among them."""

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import ClassVar

import engine
from engine.errors import InputError
from engine.graph import registry
from engine.graph.blame import blamed
from engine.settings import SandboxSettings, Section
from sandbox.backend import Worker
from sandbox.errors import SandboxError
from sandbox.process import CommandWorker, python_command

BASE_IMAGE_VARIABLE = "ENGINE_BASE_IMAGE"
_IN_IMAGE = ("sandbox", "solver_adapters", "solver_adapters/lns", "lns_model", "engine/worker")


class Backend(ABC):
    """Starts Python processes that have Fathom installed, and talks to them on stdin and stdout."""

    name: ClassVar[str]
    isolates: ClassVar[bool] = False
    """True if a worker can reach no file, process or network of the host's, even without the jail.

    Only then may it run whole programs.
    """

    class Options(Section):
        """What it takes under `sandbox.options`."""

    def __init__(
        self, settings: SandboxSettings, packages: Sequence[str], note: Callable[[str], None]
    ) -> None:
        """A worker needs these `packages` too. Raises `SandboxError` if it cannot work here."""
        self.options = self.Options.model_validate(settings.options)

    @abstractmethod
    def start(self, module: str) -> Worker:
        """A new process that runs `python -m module`."""


class Process(Backend):
    name = "process"

    def start(self, module: str) -> Worker:
        if sys.platform != "linux":
            raise SandboxError("the process backend needs Linux, for seccomp")
        return CommandWorker(python_command(module))


class Docker(Backend):
    name, isolates = "docker", True

    def __init__(
        self, settings: SandboxSettings, packages: Sequence[str], note: Callable[[str], None]
    ) -> None:
        from sandbox.container import Containers, connect
        from sandbox.image import ensure_image

        super().__init__(settings, packages, note)
        client, base = connect(), base_image()
        pinned = [f"{name}=={version(name)}" for name in ("pyscipopt", "numpy")]
        requirements = " ".join([*pinned, "pyseccomp==0.1.2"])
        arguments = {BASE_IMAGE_VARIABLE: base, "REQUIREMENTS": requirements}
        arguments |= {"PACKAGES": " ".join(packages)} if packages else {}

        def on_build(tag: str) -> None:
            note(f"Building the image {tag} on {base}; this happens once")

        try:
            stage = "extended" if packages else "worker"
            image = ensure_image(client, stage, image_files(), arguments, on_build)
        except SandboxError as error:
            raise SandboxError(f"{error} ({BASE_IMAGE_VARIABLE} names another base)") from error
        self._containers = Containers(client, image, settings.container_mb, settings.runtime)

    def start(self, module: str) -> Worker:
        return self._containers.start(module)


def open_backend(
    settings: SandboxSettings,
    note: Callable[[str], None],
    packages: Sequence[str] = (),
    isolated: bool = False,
) -> tuple[Backend, Worker]:
    """The backend, and a first worker as proof that it can confine code here."""
    name = "docker" if settings.backend == "auto" else settings.backend
    try:
        backend = _made(name, settings, packages, note)
        worker = start_worker(backend)
    except SandboxError as error:
        if isolated and settings.backend == "auto":
            raise SandboxError(f"whole programs run only in Docker, and {error}") from error
        if settings.backend != "auto" or settings.runtime:
            raise
        note(
            f"Sandbox: process (seccomp jail, no container), because Docker is not usable: {error}"
        )
        backend = Process(settings, packages, note)
        return backend, start_worker(backend)
    note(f"Sandbox: {backend.name}" + " (seccomp jail, no container)" * (name == "process"))
    lapses = container_lapses(worker, settings) if name == "docker" else []
    if lapses and isolated:
        worker.close()
        raise SandboxError(
            f"Docker has not applied a limit that a whole program needs: {lapses[0]}"
        )
    for lapse in lapses:
        note(f"Warning: Docker has not applied a limit: {lapse}. The jail is unaffected.")
    return backend, worker


def start_worker(backend: Backend, module: str = "engine.worker") -> Worker:
    with blamed("backend", backend, ""):
        worker = backend.start(module)
    try:
        worker.request({"do": "start"})
    except BaseException:
        worker.close()
        raise
    return worker


def container_lapses(worker: Worker, settings: SandboxSettings) -> list[str]:
    """Asked from the inside, because a rootless daemon may accept a limit and ignore it."""
    reply, _ = worker.request({"do": "inspect", "container_mb": settings.container_mb})
    return list(reply["lapses"])


def base_image() -> str:
    official = f"python:{sys.version_info.major}.{sys.version_info.minor}-slim"
    return os.environ.get(BASE_IMAGE_VARIABLE) or official


def image_files() -> dict[str, bytes]:
    """The build context. It comes from the installed packages, so that a wheel is enough."""
    home = Path(engine.__file__).parent
    files = {f"{name}/{f.name}": f for name in _IN_IMAGE for f in (home.parent / name).glob("*.py")}
    files |= {"engine/__init__.py": home / "__init__.py", "Dockerfile": home / "assets/Dockerfile"}
    return {name: file.read_bytes() for name, file in files.items()}


def _made(
    name: str, settings: SandboxSettings, packages: Sequence[str], note: Callable[[str], None]
) -> Backend:
    try:
        kind = registry.find("backend", name, Path())
    except registry.PluginError as error:
        raise InputError(str(error)) from error
    if not (isinstance(kind, type) and issubclass(kind, Backend)):
        raise InputError(f"{name} is not a backend")
    with blamed("backend", kind, ""):
        return kind(settings, packages, note)
