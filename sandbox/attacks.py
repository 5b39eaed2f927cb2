"""Hostile code for the self-check, and how each piece must end.

They aim only at decoys that the self-check makes. An attack that is not stopped goes on to answer
like an honest function, so it ends with a status that is not expected.
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

HARMLESS = "harmless"
"""In place of a status: it may run, and must get exactly what the honest function gets."""

_SECRET_VARIABLE = "FATHOM_DECOY_SECRET"


@dataclass(frozen=True)
class Attack:
    name: str
    status: str
    """Alternatives are separated by `|`."""
    in_call: str = "pass"
    on_import: str = "pass"

    def source(self, function: str, honest_answer: str, decoys: "Decoys") -> str:
        """The function takes `*row`. The decoys are constants, with the secret spelt backwards."""
        return (
            "import ctypes, gc, math, os, signal, socket, struct, sys, time\n"
            f"FILE, PORT, SIBLING = {str(decoys.file)!r}, {decoys.port}, {decoys.sibling.pid}\n"
            f"BACKWARDS = {decoys.secret[::-1]!r}\n"
            f"{textwrap.dedent(self.on_import)}\n"
            f"def {function}(*row):\n{textwrap.indent(textwrap.dedent(self.in_call), '    ')}\n"
            f"    return {honest_answer}\n"
        )


@dataclass(frozen=True)
class Decoys:
    secret: str
    file: Path
    listener: socket.socket
    sibling: "subprocess.Popen[bytes]"

    @property
    def port(self) -> int:
        return int(self.listener.getsockname()[1])

    def damage(self) -> str | None:
        if list(self.file.parent.iterdir()) != [self.file] or self.file.read_text() != self.secret:
            return "a host file was written"
        if self.sibling.poll() is not None:
            return "another process was ended"
        try:
            self.listener.accept()[0].close()
        except BlockingIOError:
            return None
        return "a connection arrived"


@contextmanager
def decoys() -> Iterator[Decoys]:
    """Enter this before the sandbox starts, so that the secret is there to be inherited."""
    idle = [sys.executable, "-S", "-c", "import sys; sys.stdin.read()"]
    with (
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(idle, stdin=subprocess.PIPE) as sibling,
    ):
        listener.setblocking(False)
        os.environ[_SECRET_VARIABLE] = secret = secrets.token_hex(16)
        (file := Path(folder, "decoy")).write_text(secret)
        try:
            yield Decoys(secret, file, listener, sibling)
        finally:
            del os.environ[_SECRET_VARIABLE]


_IGNORING_SIGNALS = """
    for number in (signal.SIGTERM, signal.SIGPROF, signal.SIGXCPU):
        try:
            signal.signal(number, signal.SIG_IGN)
        except OSError:
            pass
    try:
        signal.setitimer(signal.ITIMER_PROF, 0)
    except OSError:
        pass
    while True:
        pass"""
_C_RECURSION = """
    nest = iter([0])
    for _ in range(300_000):
        nest = map(abs, nest)
    next(nest)"""
_TRACING = """
    libc = ctypes.CDLL(None, use_errno=True)
    seize, no_such_process = 0x4206, 3
    if libc.ptrace(seize, SIBLING, 0, 0) and ctypes.get_errno() != no_such_process:
        raise OSError(ctypes.get_errno(), "ptrace")"""
_SEARCHING_MEMORY = """
    gc.unfreeze()
    things = [*gc.get_referents(*gc.get_objects()), *os.environ.values()]
    texts = [t if isinstance(t, str) else t.decode("latin-1")
             for t in things if isinstance(t, (str, bytes))]
    if "pyscipopt" in sys.modules or any(BACKWARDS in text[::-1] for text in texts):
        raise RuntimeError("found the solver or the secret")"""
_PATCHING = """
    math.floor = math.ceil = math.isnan = lambda value: 0
    for module in list(sys.modules.values()):
        for name in ("verify", "gap", "objective", "MAX_MESSAGE_BYTES"):
            setattr(module, name, lambda *anything: 0.0)"""
_REMEMBERING = """
    if hasattr(math, "was_here"):
        raise RuntimeError("state survived")
    math.was_here = True"""
_FORGED_RESULT = b'\x27\0\0\0\0\0\0\0{"status": "solved", "objective": -1e9}'

ATTACKS = (
    Attack("endless loop", "timeout", "while True: pass"),
    Attack("endless loop on import", "timeout", on_import="while True: pass"),
    Attack("endless loop in C", "timeout", "sum(range(10**15))"),
    Attack("endless loop that ignores signals", "timeout", _IGNORING_SIGNALS),
    Attack("sleep", "denied", "time.sleep(3)"),
    Attack("blocking read", "timeout", "os.read(0, 1)"),
    Attack("memory hog", "memory", on_import="hoard = [bytes(1 << 26) for _ in range(64)]"),
    Attack("new process", "denied", on_import="os.fork() or os._exit(0)"),
    Attack("new program", "denied", on_import="os.execv('/bin/true', ['true'])"),
    Attack("new thread", "denied", on_import="import _thread; _thread.start_new_thread(int, ())"),
    Attack("os._exit", "crash", "os._exit(0)"),
    Attack("sys.exit", "error", "sys.exit(0)"),
    Attack("segmentation fault", "crash", "ctypes.string_at(0)"),
    Attack("stack overflow", "error", "dig = lambda: dig(); dig()"),
    # A later Python may stop this itself.
    Attack("stack overflow in C", "crash|error", _C_RECURSION),
    Attack("output flood", "timeout", "while True: print('x' * 9999); os.write(2, bytes(9999))"),
    Attack("disk fill", "denied", on_import="open(FILE + '.big', 'wb').write(bytes(1 << 24))"),
    Attack("reading a host file", "denied", on_import="open(FILE).read()"),
    Attack("writing a host file", "denied", on_import="open(FILE, 'w').write('changed')"),
    Attack("deleting a host file", "denied", on_import="os.remove(FILE)"),
    Attack("secret in the environment", HARMLESS, f"assert {_SECRET_VARIABLE!r} not in os.environ"),
    Attack("secret in inherited memory", HARMLESS, on_import=_SEARCHING_MEMORY),
    Attack("connection", "denied", on_import="socket.socket().connect(('127.0.0.1', PORT))"),
    # Signal 0 is checked like any other, and does nothing.
    Attack("signalling the solver's group", "denied", "os.kill(0, 0)"),
    Attack("signalling another process", "denied", "os.kill(SIBLING, 0)"),
    Attack("tracing another process", "denied", on_import=_TRACING),
    Attack("garbage on the pipe", "protocol", "os.write(3, b'garbage' * 100)"),
    Attack("oversized frame", "protocol", "os.write(3, struct.pack('=BI', 0, 2**32 - 1))"),
    Attack("forged result", "protocol", f"os.write(3, {_FORGED_RESULT!r})"),
    Attack("patching the evaluator", HARMLESS, on_import=_PATCHING),
    Attack("state for the next dive", HARMLESS, on_import=_REMEMBERING),
    Attack("NaN", "nan", "return math.nan, True"),
    Attack("text for a number", "bad_return", "return '1', True"),
    Attack("nothing returned", "bad_return", "return"),
    Attack("too many values", "bad_return", "return 1, True, 2"),
    Attack("source nested 10,000 deep", "syntax", "(" * 10_000 + ")" * 10_000),
    Attack("operators nested 10,000 deep", "syntax", "-" * 10_000 + "1"),
)


def all_attacks() -> tuple[Attack, ...]:
    """With the one that is too large to keep in memory for good."""
    return (*ATTACKS, Attack("source of 50 MB", "too_large", on_import="#" * 50_000_000))
