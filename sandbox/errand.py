"""Run one untrusted command among some files, in a worker that is then thrown away.

The worker's side is `errand_runner.py`. The command shares its container and its user, so whatever
comes back may be forged.
"""

import io
import threading
from collections.abc import Mapping, Sequence
from zipfile import ZipFile

from sandbox.backend import Worker
from sandbox.errand_runner import MAX_RESULT_BYTES
from sandbox.errors import Misconduct, SandboxError

RUNNER = "sandbox.errand_runner"
_GRACE_SECONDS = 10


def run_errand(
    worker: Worker, files: Mapping[str, bytes], arguments: Sequence[str], seconds: float
) -> bytes:
    """What `python ARGUMENTS` leaves in the file named by `$RESULT`. Raises `Misconduct`."""
    archive = io.BytesIO()
    with ZipFile(archive, "w") as packed:
        for name, content in files.items():
            packed.writestr(name, content)
    worker.request({"do": "unpack"}, archive.getvalue())
    # The runner keeps the time too, but the command can stop the runner.
    (timer := threading.Timer(seconds + _GRACE_SECONDS, worker.kill)).start()
    try:
        request = {"do": "run", "arguments": list(arguments), "seconds": seconds}
        reply, result = worker.request(request, most=MAX_RESULT_BYTES + 1)
    except SandboxError:
        reply, result = {"timeout": not timer.is_alive() or timer.finished.wait(0.1)}, b""
    finally:
        timer.cancel()
    if reply.get("timeout"):
        raise Misconduct("timeout", f"it took more than {seconds:g} s")
    if len(result) > MAX_RESULT_BYTES:
        raise Misconduct("too_large", f"its result is over {MAX_RESULT_BYTES:,} bytes")
    if reply.get("code") != 0 or not result:
        words = str(reply.get("output", ""))[-1500:].strip()
        raise Misconduct("error", words or "it ended with no result; is memory short?")
    return result
