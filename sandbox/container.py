"""The `docker` backend: a worker is a locked-down container, fed over its stdin."""

import socket
import struct
import time
from contextlib import suppress
from typing import Any

import docker
from docker.errors import APIError, DockerException
from docker.types import LogConfig, Ulimit

from sandbox.backend import Worker
from sandbox.errors import SandboxError
from sandbox.frames import read_exactly

LABEL = "fathom.worker"
DOCKER_ERRORS = (DockerException, OSError)
"""The SDK lets the errors of `requests` through, and those are `OSError`s."""

_STREAM_HEAD = struct.Struct(">BxxxI")
_STDOUT = 1
_ABANDONED_AFTER_SECONDS = 300


def connect() -> Any:
    """A client of the daemon that the `docker` command would use."""
    try:
        return docker.from_env()
    except DOCKER_ERRORS as error:
        raise SandboxError(f"no Docker daemon answers ({_root_cause(error)})") from error


class Containers:
    def __init__(self, client: Any, image: str, memory_mb: int, runtime: str | None) -> None:
        self._api = client.api
        self._image = image
        self._host_config = self._api.create_host_config(
            network_mode="none",
            read_only=True,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges:true"],
            pids_limit=1024,
            mem_limit=f"{memory_mb}m",
            memswap_limit=f"{memory_mb}m",  # The same value means no swap.
            ipc_mode="none",
            init=True,
            # An evaluator that uses `multiprocessing` keeps its locks in the second.
            tmpfs=dict.fromkeys(("/tmp", "/dev/shm"), "rw,noexec,nosuid,size=1100m,mode=1777"),
            ulimits=[Ulimit(name="core", soft=0, hard=0)],
            log_config=LogConfig(type="none"),
            runtime=runtime,
            # The worker exits when our socket closes, so even `kill -9` leaves nothing behind.
            auto_remove=True,
        )
        self._remove_abandoned()

    def start(self, module: str) -> Worker:
        try:
            container = self._api.create_container(
                self._image,
                [module],
                user="65534:65534",
                stdin_open=True,
                labels=[LABEL],
                host_config=self._host_config,
                use_config_proxy=False,  # Proxy settings can hold passwords.
            )["Id"]
            return Container(self._api, container)
        except DOCKER_ERRORS as error:
            raise SandboxError(f"Docker cannot start a worker: {_root_cause(error)}") from error

    def _remove_abandoned(self) -> None:
        """An engine killed between creating and starting a container leaves it, unstarted."""
        with suppress(*DOCKER_ERRORS):
            for found in self._api.containers(filters={"label": LABEL, "status": "created"}):
                if found["Created"] < time.time() - _ABANDONED_AFTER_SECONDS:
                    self._api.remove_container(found["Id"])


class Container(Worker):
    """Starts a container that has been created, and is attached to it."""

    def __init__(self, api: Any, container: str) -> None:
        self._api = api
        self.container = container
        self._unread = 0
        self._stderr = b""
        try:
            # Attach first: output that comes before the attachment is lost.
            streams = {"stdin": 1, "stdout": 1, "stderr": 1, "stream": 1}
            self._attachment = api.attach_socket(container, params=streams)
            # Over a Unix socket or plain TCP, the SDK returns a read-only wrapper.
            self._socket = getattr(self._attachment, "_sock", self._attachment)
            self._socket.settimeout(None)
            api.start(container)
        except DOCKER_ERRORS:
            self._remove()
            raise

    def write(self, data: bytes) -> None:
        self._socket.sendall(data)

    def read(self, size: int) -> bytes:
        while not self._unread:
            stream, length = _STREAM_HEAD.unpack(read_exactly(self._socket.recv, _STREAM_HEAD.size))
            if stream == _STDOUT:
                self._unread = length
            else:
                self._stderr = (self._stderr + read_exactly(self._socket.recv, length))[-500:]
        data: bytes = self._socket.recv(min(size, self._unread))
        self._unread -= len(data)
        return data

    def last_words(self) -> str:
        return self._stderr.decode(errors="replace")

    def kill(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.kill()
        self._remove()
        self._attachment.close()
        self._socket.close()

    def _remove(self) -> None:
        # Automatic removal may be ahead of us: 404 if it has finished, 409 if it is under way.
        with suppress(*DOCKER_ERRORS):
            try:
                self._api.remove_container(self.container, force=True)
            except APIError:
                self._api.wait(self.container, timeout=5, condition="removed")


def _root_cause(error: BaseException) -> str:
    if isinstance(error, APIError):
        return str(error.explanation)
    while cause := error.__cause__ or error.__context__:
        error = cause
    return str(error)
