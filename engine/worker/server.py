"""Answer the host's requests, one at a time, and keep the warm instances."""

import gc
import os
import select
import signal
import socket
import time
from functools import partial
from importlib import import_module
from pathlib import Path

from engine.worker import forking
from sandbox import confinement, frames
from sandbox.errors import SandboxError
from sandbox.frames import Frame, Header
from sandbox.jail import Cell, Function, Jail, Limits

_STDIN = 0


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a library prints must not get among the frames.
    # Collecting would write to every page of a fork, and copy it.
    gc.disable()
    server = _Server()
    while True:
        try:
            reply = server.answer(*frames.decode(partial(os.read, _STDIN)))
        except EOFError:
            os._exit(0)
        except SandboxError as error:
            reply = {"broken": str(error)}, b""
        replies.write(frames.encode(*reply))
        replies.flush()


class _Server:
    def __init__(self) -> None:
        self._warm: dict[str, tuple[int, socket.socket]] = {}

    def answer(self, request: Header, body: bytes) -> Frame:
        match request["do"]:
            case "start":
                return self._start(), b""
            case "load":
                return self._load(request, body)
            case "inspect":
                return {"lapses": confinement.lapses(request["container_mb"])}, b""
            case "census":
                return {"strays": self._strays()}, b""
            case "drop":
                self._drop(request["instance"])
                return {}, b""
            case _:
                connection = self._warm[request["instance"]][1]
                connection.sendall(frames.encode(request))
                return self._reply_of(request["instance"])

    def _start(self) -> Header:
        """Open the jail, and prove that it works before any candidate is blamed."""
        self._jail = Jail()
        with Cell(self._jail, Function("f = lambda x: [x]", "f", "d", 1), Limits(5, 256)) as cell:
            cell(bytes(8))
        return {}

    def _strays(self) -> int:
        """Processes below this one, other than the jail's parent and the warm instances."""
        deadline = time.monotonic() + 1
        while True:
            strays = confinement.count_descendants(os.getpid()) - 1 - len(self._warm)
            # The last trial has answered, and may still be on its way out.
            if not strays or time.monotonic() > deadline:
                return strays
            time.sleep(0.005)

    def _load(self, request: Header, text: bytes) -> Frame:
        key = request["instance"]
        # Here, so that every fork shares it, and only a task that needs SciPy loads it.
        warm = import_module(f"engine.worker.{request['task']}").Warm
        ours, theirs = socket.socketpair()
        if not (pid := forking.fork()):
            forking.run_and_exit(warm(request, text, self._jail, theirs).run)
        theirs.close()
        self._warm[key] = pid, ours
        header, body = self._reply_of(key)
        if key in self._warm:
            header["megabytes"] = _private_megabytes(pid)
        return header, body

    def _reply_of(self, key: str) -> Frame:
        connection = self._warm[key][1]
        poller = select.poll()
        poller.register(_STDIN, select.POLLIN)
        poller.register(connection, select.POLLIN)
        # The host never writes while it waits, so anything on stdin means that it has gone.
        if any(descriptor == _STDIN for descriptor, _ in poller.poll()):
            raise EOFError
        try:
            return frames.decode(connection.recv)
        except (EOFError, OSError):
            code = self._drop(key)
        if code == -signal.SIGPROF:
            return {"status": "solver_timeout", "message": "the root LP took too long"}, b""
        raise SandboxError(f"SCIP's process ended with code {code}; is memory short?")

    def _drop(self, key: str) -> int:
        pid, connection = self._warm.pop(key)
        connection.close()
        os.kill(pid, signal.SIGKILL)
        return forking.exit_code(pid)


def _private_megabytes(pid: int) -> float:
    """Memory that ending this process would free."""
    lines = Path(f"/proc/{pid}/smaps").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("Private_Dirty")) / 1024
