"""Call an untrusted function on rows of numbers, in a process that can only compute."""

import errno
import marshal
import os
import select
import signal
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from typing import NoReturn, Self

from sandbox import inmate
from sandbox.errors import Misconduct, SandboxError
from sandbox.frames import read_exactly

_SYSTEM_CALLS = ("read", "write", "brk", "mmap", "mremap", "munmap", "exit_group", "rt_sigreturn")
_PATIENCE_MS = 200


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float
    memory_mb: int


@dataclass(frozen=True)
class Function:
    """Untrusted source, and how to call it: a `struct` row in, `width` numbers out."""

    source: str
    name: str
    row_format: str
    width: int | None
    """None for a plain number, and not a sequence."""


class Jail:
    """Makes cells, one at a time. Forks of the process that opened it may use it too."""

    def __init__(self) -> None:
        instructions = _seccomp_filter()
        self.requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-P", "-B", inmate.__file__],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={"PYTHONHASHSEED": "0"},
                cwd="/",
            )
        self.requests.send(instructions)

    def close(self) -> None:
        self.requests.close()
        self._process.wait()


class Cell:
    """One function in one jailed process, which ends with the `with` block."""

    def __init__(self, jail: Jail, function: Function, limits: Limits) -> None:
        self._function = function
        self._limits = limits
        self._row_size = struct.calcsize(function.row_format)
        their_in, self._out = os.pipe()
        self._in, their_out = os.pipe()
        self._control, their_control = socket.socketpair()
        os.set_blocking(self._out, False)
        self._readable, self._writable = select.poll(), select.poll()
        self._readable.register(self._in, select.POLLIN)
        self._writable.register(self._out, select.POLLOUT)
        request = inmate.LIMITS.pack(limits.cpu_seconds, limits.memory_mb << 20)
        try:
            socket.send_fds(jail.requests, [request], [their_in, their_out, their_control.fileno()])
        except OSError as error:
            raise SandboxError("the jail's parent process is gone") from error
        finally:
            os.close(their_in)
            os.close(their_out)
            their_control.close()
        self._pid = self._report()
        self._started = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # The jail's parent kills the process when this end closes.
        self._control.close()
        os.close(self._in)
        os.close(self._out)

    def __call__(self, rows: bytes) -> bytes:
        """The results as doubles, column by column. Raises `Misconduct` if there are none."""
        function = self._function
        if not self._started:
            self._receive(0)
            self._started = True
            setup = function.source, function.name, function.row_format, function.width
            self._send(marshal.dumps(setup))
            self._receive(0)
        self._send(rows)
        return self._receive(len(rows) // self._row_size * (function.width or 1) * 8)

    def _send(self, body: bytes) -> None:
        unsent = memoryview(inmate.HEAD.pack(0, len(body)) + body)
        while unsent:
            try:
                unsent = unsent[os.write(self._out, unsent) :]
            except BlockingIOError:
                self._wait(self._writable)
            except BrokenPipeError:
                return  # Reading will tell why it has gone.

    def _receive(self, expected: int) -> bytes:
        try:
            return read_answer(self._read, expected)
        except EOFError:
            self._explain_death()

    def _read(self, size: int) -> bytes:
        self._wait(self._readable)
        return os.read(self._in, size)

    def _wait(self, poller: "select.poll") -> None:
        """Wait while it computes, however slow the machine; the CPU limit ends that.

        A process that is asleep uses no CPU, and only our pipe could wake it: it never answers.
        """
        asleep = 0
        while not poller.poll(_PATIENCE_MS):
            asleep = asleep + 1 if self._is_asleep() else 0
            if asleep == 3 and not poller.poll(0):
                raise Misconduct("timeout", "waits for something instead of answering")

    def _is_asleep(self) -> bool:
        try:
            with open(f"/proc/{self._pid}/stat", "rb") as stat:
                return stat.read().rpartition(b")")[2].split()[0] == b"S"
        except OSError as error:
            raise SandboxError("the jailed process cannot be watched through /proc") from error

    def _explain_death(self) -> NoReturn:
        self._control.shutdown(socket.SHUT_WR)
        code = self._report()
        if code == -signal.SIGPROF:
            raise Misconduct("timeout", f"used more than {self._limits.cpu_seconds:g} s of CPU")
        # Jailed code cannot send a signal, so these two came from outside.
        if code in (-signal.SIGKILL, -signal.SIGTERM):
            raise SandboxError("the jailed process was killed from outside")
        if not self._started:
            raise SandboxError("this kernel does not let a process set a seccomp filter")
        cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        raise Misconduct("crash", f"its process ended: {cause}")

    def _report(self) -> int:
        try:
            return int(
                inmate.NUMBER.unpack(read_exactly(self._control.recv, inmate.NUMBER.size))[0]
            )
        except (EOFError, OSError) as error:
            raise SandboxError("the jail's parent process is gone") from error


def read_answer(read: Callable[[int], bytes], expected: int) -> bytes:
    """Read what untrusted code wrote, and never more than is due. `EOFError` if it stops short."""
    kind, size = inmate.HEAD.unpack(read_exactly(read, inmate.HEAD.size))
    if kind == 0 and size == expected:
        return read_exactly(read, size)
    if 0 < kind < len(inmate.KINDS) and size <= inmate.MAX_MESSAGE_BYTES:
        raise Misconduct(inmate.KINDS[kind], read_exactly(read, size).decode(errors="replace"))
    raise Misconduct("protocol", "wrote something other than its answer to the solver's pipe")


def _seccomp_filter() -> bytes:
    """The allow-list as BPF, compiled once here and not again in every fork."""
    try:
        import pyseccomp
    except (ImportError, RuntimeError) as error:
        raise SandboxError("libseccomp is not installed (Debian, Ubuntu: libseccomp2)") from error
    # A refusal, unlike a kill, becomes a Python exception that names the line.
    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    rules.set_attr(pyseccomp.Attr.ACT_BADARCH, pyseccomp.KILL_PROCESS)
    for name in _SYSTEM_CALLS:
        rules.add_rule(pyseccomp.ALLOW, name)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()
