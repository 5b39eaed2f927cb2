"""The program that runs untrusted functions. `jail.py` starts it and holds the other end.

It starts with no environment and never sees a secret, an instance or another candidate, because
each function gets a fork of it and a fork can read all of its parent's memory. It is run as a
script and imports little, so that the fork is quick.
"""

import ctypes
import gc
import importlib
import marshal
import os
import resource
import signal
import socket
import struct
import sys
from array import array
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any, NoReturn

MODULES = ("math", "typing", "__future__")
"""What a function may import. Nothing can be loaded once the filter is on."""
HEAD = struct.Struct("=BI")
"""Kind and size, before every message on the two pipes."""
NUMBER = struct.Struct("=i")
LIMITS = struct.Struct("=dq")
KINDS = ("data", "error", "memory", "denied", "syntax", "bad_return")
"""All but the first are the status of a failure, and come with a message."""
MAX_MESSAGE_BYTES = 500

_IN, _OUT = 0, 3
_FILENAME = "<candidate>"
_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 22, 38
_SECCOMP_MODE_FILTER = 2


class _Filter(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class _BadReturn(TypeError):
    pass


class _Discard:
    def write(self, text: str) -> int:
        return len(text)

    def flush(self) -> None:
        pass


def main() -> None:
    """For each request on stdin: fork, report the pid, wait to be told, kill, report the end."""
    requests = socket.socket(fileno=os.dup(0))
    instructions = requests.recv(1 << 16)
    program = _Filter(len(instructions) // 8, instructions)
    prctl = ctypes.CDLL(None).prctl
    prctl.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
    prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # An ignored or blocked signal is inherited, and would switch the CPU limit off.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    for name in (*MODULES, "unicodedata"):  # The compiler needs the last for non-ASCII names.
        importlib.import_module(name)
    sys.stdout = sys.stderr = _Discard()
    sys.meta_path.clear()
    compile("", _FILENAME, "exec")  # The first call sets up the compiler: do that once.
    gc.freeze()
    while True:
        limits, descriptors, _, _ = socket.recv_fds(requests, LIMITS.size, 3)
        if not limits:
            return
        incoming, outgoing, control = descriptors
        if not (pid := os.fork()):
            _confine(incoming, outgoing, limits, prctl, program)
        os.close(incoming)
        os.close(outgoing)
        _supervise(pid, control)


def _supervise(pid: int, control: int) -> None:
    with socket.socket(fileno=control) as caller:
        try:
            try:
                caller.sendall(NUMBER.pack(pid))
                caller.recv(1)
            finally:
                os.kill(pid, signal.SIGKILL)
                status = os.waitpid(pid, 0)[1]
            caller.sendall(NUMBER.pack(os.waitstatus_to_exitcode(status)))
        except ConnectionError:
            pass  # The caller has gone, and wants no report.


def _confine(incoming: int, outgoing: int, limits: bytes, prctl: Any, program: _Filter) -> NoReturn:
    try:
        seconds, memory = LIMITS.unpack(limits)
        prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
        os.dup2(incoming, _IN)
        os.dup2(outgoing, _OUT)
        os.closerange(_OUT + 1, 64)
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        # Counts CPU time alone, and kills even in C code. The filter forbids handling it.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        if prctl(_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, ctypes.addressof(program), 0, 0) == 0:
            _serve()
    finally:
        os._exit(1)


def _serve() -> None:
    _send("data", b"")  # The source is sent only to a process that says it is confined.
    try:
        source, name, row_format, width = marshal.loads(_receive())
        namespace: dict[str, Any] = {"__name__": "candidate"}
        exec(_compiled(source), namespace)
        if name not in namespace:
            raise NameError(f"there is no function named {name}")
        rows = struct.Struct(row_format).iter_unpack
        _send("data", b"")
        while True:
            _send("data", _answer(namespace[name], rows(_receive()), width))
    except MemoryError:
        _send("memory", b"asked for more memory than its limit")
    except BaseException as error:
        kinds = {PermissionError: "denied", SyntaxError: "syntax", _BadReturn: "bad_return"}
        kind = next((kinds[cause] for cause in kinds if isinstance(error, cause)), "error")
        # Python reports the filter's refusal of a thread under another name.
        kind = "denied" if error.args == ("can't start new thread",) else kind
        _send(kind, _describe(error).encode(errors="replace")[:MAX_MESSAGE_BYTES])


def _compiled(source: str) -> Any:
    try:
        return compile(source, _FILENAME, "exec")
    except (RecursionError, MemoryError):  # The second is how the parser's stack overflows.
        raise SyntaxError("the source is nested too deeply") from None


def _answer(function: Callable[..., Sequence[float]], rows: Any, width: int | None) -> bytes:
    results: list[Any] = list(starmap(function, rows))
    if width is None:
        try:
            return array("d", results).tobytes()
        except (TypeError, OverflowError):
            odd = next((r for r in results if not isinstance(r, int | float)), results[0])
            raise _BadReturn(f"expected a number, but the function returned {odd!r:.80}") from None
    try:
        columns = [array("d", column) for column in zip(*results, strict=True)]
    except (TypeError, ValueError, OverflowError):
        columns = []
    if len(columns) != width:
        odd = next((r for r in results if not _is_numbers(r, width)), results[0])
        raise _BadReturn(f"expected {width} numbers, but the function returned {odd!r:.80}")
    return b"".join(columns)


def _is_numbers(result: Any, width: int) -> bool:
    sized = isinstance(result, tuple | list) and len(result) == width
    return sized and all(isinstance(value, int | float) for value in result)


def _describe(error: BaseException) -> str:
    where, trace = "", error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename == _FILENAME:
            where = f" (line {trace.tb_lineno})"
        trace = trace.tb_next
    hint = "; the sandbox offers only math" if isinstance(error, ImportError) else ""
    name = "" if isinstance(error, _BadReturn) else f"{type(error).__name__}: "
    return f"{name}{error}{where}{hint}"


def _receive() -> bytes:
    """Only one message is ever in the pipe, so reading ahead is safe."""
    data = os.read(_IN, 1 << 16)
    missing = HEAD.size + HEAD.unpack_from(data)[1] - len(data)
    pieces = [data[HEAD.size :]]
    while missing:
        pieces.append(os.read(_IN, min(missing, 1 << 16)))
        missing -= len(pieces[-1])
    return b"".join(pieces)


def _send(kind: str, body: bytes) -> None:
    os.write(_OUT, HEAD.pack(KINDS.index(kind), len(body)) + body)


if __name__ == "__main__":
    main()
