"""Child processes that never outlive their parent or return into its code."""

import ctypes
import os
import signal
import traceback
from collections.abc import Callable
from typing import NoReturn

_PR_SET_PDEATHSIG = 1
_prctl = ctypes.CDLL(None).prctl


def fork() -> int:
    parent = os.getpid()
    pid = os.fork()
    if not pid:
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        if os.getppid() != parent:  # It died before we asked to be told.
            os._exit(1)
    return pid


def run_and_exit(work: Callable[[], None]) -> NoReturn:
    code = 1
    try:
        work()
        code = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)


def limit_cpu(seconds: float) -> None:
    """Die of SIGPROF after this much more CPU time. 0 lifts the limit; a fork starts with none."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def exit_code(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
