"""The worker's side of `errand.py`. Only a backend that isolates may start it."""

import io
import os
import select
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from sandbox import frames

MAX_RESULT_BYTES = 16_000_000
_OUTPUT_BYTES = 2000


def serve() -> None:
    home = Path(tempfile.mkdtemp())
    with suppress(EOFError):
        while True:
            request, body = frames.decode(partial(os.read, 0))
            if request["do"] == "unpack":
                ZipFile(io.BytesIO(body)).extractall(home / "work")
            reply = _run(home, request) if request["do"] == "run" else ({}, b"")
            sys.stdout.buffer.write(frames.encode(*reply))
            sys.stdout.buffer.flush()


def _run(home: Path, request: frames.Header) -> frames.Frame:
    (result := home / "result").touch()
    variables = {"RESULT": str(result), "HOME": str(home), "OMP_NUM_THREADS": "1"}
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            [sys.executable, *request["arguments"]],
            cwd=home / "work",
            env=os.environ | variables | {"PYTHONHASHSEED": "0"},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        ended = os.pidfd_open(process.pid)
        # The host never writes while it waits, so anything on stdin means that it has gone.
        if ended not in select.select([0, ended], [], [], request["seconds"])[0]:
            return {"timeout": True}, b""
        output.seek(max(0, output.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
        reply = {"code": process.wait(), "output": output.read().decode(errors="replace")}
    with result.open("rb") as file:
        return reply, file.read(MAX_RESULT_BYTES + 1)


if __name__ == "__main__":
    serve()
