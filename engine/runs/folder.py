"""A run's folder: one engine at a time, and no write that lands outside it or half done."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.errors import EngineError, InputError
from lns_model import files
from lns_model.recipe import POLICY

STORE = "run.sqlite"
INSTANCES = "instances"
OUTPUTS = ("best.py", "best-set.py", "front", "summary.json", "report.html")
BEST, BEST_SET, FRONT, SUMMARY, REPORT = OUTPUTS


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    with locked(folder):
        _require_ours(folder)
        yield


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The kernel holds the lock, so it ends with the engine, however that ends."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, and a folder is needed")
    folder.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise EngineError(f"another engine is running in {folder}") from None
        yield
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: str | bytes) -> None:
    data = content if isinstance(content, bytes) else content.encode(errors="backslashreplace")
    try:
        files.write_whole(path, data)
    except OSError as error:
        raise EngineError(f"cannot write {path}: {error.strerror}") from error


def _require_ours(folder: Path) -> None:
    # A folder from somebody else could point these at the user's own files.
    folders = folder / FRONT, folder / INSTANCES, *folder.glob(f"{INSTANCES}/*")
    for path in (*folder.glob(f"{STORE}*"), *folders):
        if path.is_symlink():
            raise InputError(f"{path} is a link, and a run writes only inside its own folder")
    if not (folder / STORE).exists():
        for path in (*(folder / name for name in (*OUTPUTS, POLICY)), *folder.glob("best.*")):
            if path.exists():
                raise InputError(f"{path} is not from a run; choose another folder with --out")
