"""Instance files: their names, their bytes, and SCIP's reading of them."""

import codecs
import gzip
import os
import re
import sys
import tempfile
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

MAX_INSTANCE_BYTES = 1 << 30
NAME_RULE = "the name must end in .lp, .mps, .lp.gz or .mps.gz, and not begin with a dot"
_NAME = re.compile(r"(?P<name>.+)\.(?P<format>lp|mps)(?P<zipped>\.gz)?", re.IGNORECASE)
_LP_FIRST_WORD = re.compile(rb"(?:\s++|\\.*+)*+([^\s\\:]{0,40})")
_LP_BEGINNINGS = re.compile(rb"(min|max)(imize|imum)?|subject|such|st\.?|s\.t\.", re.IGNORECASE)
_LP_END = re.compile(rb"^[^\\\n]*?\bend\s*(\\|$)", re.IGNORECASE | re.MULTILINE)
_STDERR_LOCK = threading.Lock()


class InstanceError(ValueError):
    """An instance cannot be used, and why."""


def is_instance(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name)) and not path.name.startswith(".")


def name_and_format(path: Path) -> tuple[str, str]:
    """`a/b.LP.gz` gives `("b", "lp")`."""
    match = _match(path)
    return match["name"], match["format"].lower()


def read_text(path: Path) -> bytes:
    """The file's text, unzipped."""
    try:
        with (gzip.open if _match(path)["zipped"] else open)(path, "rb") as file:
            text: bytes = file.read(MAX_INSTANCE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InstanceError(getattr(error, "strerror", None) or str(error)) from error
    if len(text) > MAX_INSTANCE_BYTES:
        raise InstanceError("larger than the limit of 1 GB, unzipped")
    # SCIP takes a "maximize" behind a byte order mark for a comment, and drops the objective.
    return text.removeprefix(codecs.BOM_UTF8)


def read_model(text: bytes, file_format: str) -> Any:
    """A silent `pyscipopt.Model` of the instance."""
    from pyscipopt import Model

    model = Model()
    model.hideOutput()
    with tempfile.TemporaryFile() as file, _captured_stderr() as complaints:
        file.write(text)
        file.seek(0)
        try:
            model.readProblem(f"/dev/fd/{file.fileno()}", extension=file_format)
        except OSError as error:
            complaints.seek(0)
            first = complaints.readline(300).decode(errors="replace").partition("ERROR: ")[2]
            reason = first.strip() or "syntax error"
            raise InstanceError(f"not a valid .{file_format} file: {reason}") from error
    if file_format == "lp":
        _require_whole_lp(text, model)
    return model


def _require_whole_lp(text: bytes, model: Any) -> None:
    """SCIP skips all before the first keyword that it knows, and takes a cut file as it is."""
    first = _LP_FIRST_WORD.match(text)
    if first and not _LP_BEGINNINGS.fullmatch(first[1]):
        found = first[1].decode(errors="replace")
        raise InstanceError(f"not a valid .lp file: expected Minimize or Maximize, found {found!r}")
    # Whole files often lack End too, but they get as far as declaring their integers.
    if model.getNContVars() == model.getNVars() > 0 and not _LP_END.search(text[-100_000:]):
        raise InstanceError("it has no integer variable and no End line, so it may be cut short")


def _match(path: Path) -> re.Match[str]:
    if match := _NAME.fullmatch(path.name):
        return match
    raise InstanceError(NAME_RULE)


@contextmanager
def _captured_stderr() -> Iterator[IO[bytes]]:
    """SCIP explains a syntax error only on the C library's stderr."""
    with _STDERR_LOCK, tempfile.TemporaryFile() as capture:
        sys.stderr.flush()
        saved = os.dup(2)
        os.dup2(capture.fileno(), 2)
        try:
            yield capture
        finally:
            os.dup2(saved, 2)
            os.close(saved)
