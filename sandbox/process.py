"""A worker that is a child process on this machine."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress

from sandbox.backend import Worker


def python_command(module: str) -> list[str]:
    return [sys.executable, "-P", "-m", module]


class CommandWorker(Worker):
    """A command that is, or passes its stdin and stdout to, a worker. It inherits no variable."""

    def __init__(
        self, command: Sequence[str], environment: Mapping[str, str] | None = None
    ) -> None:
        path = os.pathsep.join(map(os.path.abspath, filter(None, sys.path)))
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the worker)
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            env={"PYTHONPATH": path, **(environment or {})},
            # Ctrl-C then reaches the engine alone, and one signal ends the whole group.
            start_new_session=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._stdin, self._stdout = self._process.stdin, self._process.stdout

    def write(self, data: bytes) -> None:
        self._stdin.write(data)
        self._stdin.flush()

    def read(self, size: int) -> bytes:
        return self._stdout.read(size)

    def last_words(self) -> str:
        self._stderr.seek(max(0, self._stderr.seek(0, os.SEEK_END) - 500))
        return self._stderr.read().decode(errors="replace")

    def kill(self) -> None:
        # Once reaped, its number may belong to somebody else.
        if self._process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        self._process.wait()
        with suppress(BrokenPipeError), self._stdin, self._stdout, self._stderr:
            pass
