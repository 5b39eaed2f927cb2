"""Choose a sandbox backend, and supply it with the worker."""

import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import engine
import sandbox
import solver_adapters
from engine.settings import SandboxSettings
from sandbox.backend import Backend, Worker
from sandbox.errors import SandboxError
from sandbox.process import ProcessBackend

BASE_IMAGE_VARIABLE = "ENGINE_BASE_IMAGE"


def open_backend(settings: SandboxSettings, note: Callable[[str], None]) -> tuple[Backend, Worker]:
    """The backend, and a first worker as proof that it can confine code here."""
    why_not_docker = ""
    if settings.backend != "process":
        try:
            backend = _docker(settings, note)
            worker = start_worker(backend)
        except SandboxError as error:
            if settings.backend == "docker" or settings.runtime:
                raise
            why_not_docker = f", because Docker is not usable: {error}"
        else:
            note("Sandbox: docker")
            for lapse in container_lapses(worker, settings):
                note(f"Warning: Docker has not applied a limit: {lapse}. The jail is unaffected.")
            return backend, worker
    note(f"Sandbox: process (seccomp jail, no container){why_not_docker}")
    backend = ProcessBackend("engine.worker")
    return backend, start_worker(backend)


def start_worker(backend: Backend) -> Worker:
    worker = backend.start()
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
    folders = {
        "sandbox": Path(sandbox.__file__).parent,
        "solver_adapters": Path(solver_adapters.__file__).parent,
        "engine/worker": home / "worker",
    }
    files = {f"{name}/{f.name}": f for name, folder in folders.items() for f in folder.glob("*.py")}
    files |= {"engine/__init__.py": home / "__init__.py", "Dockerfile": home / "assets/Dockerfile"}
    return {name: file.read_bytes() for name, file in files.items()}


def _docker(settings: SandboxSettings, note: Callable[[str], None]) -> Backend:
    from sandbox.container import DockerBackend, connect
    from sandbox.image import ensure_image

    client = connect()
    base = base_image()
    pinned = [f"{name}=={version(name)}" for name in ("pyscipopt", "numpy")]
    arguments = {BASE_IMAGE_VARIABLE: base, "REQUIREMENTS": " ".join([*pinned, "pyseccomp==0.1.2"])}

    def on_build(tag: str) -> None:
        note(f"Building the image {tag} on {base}; this happens once")

    try:
        image = ensure_image(client, "worker", image_files(), arguments, on_build)
    except SandboxError as error:
        raise SandboxError(f"{error} ({BASE_IMAGE_VARIABLE} names another base)") from error
    return DockerBackend(client, image, settings.container_mb, settings.runtime)
