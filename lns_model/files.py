"""What datasets, policies and checkpoints have in common."""

import os
from pathlib import Path


class UnusableFile(ValueError):
    """A dataset, policy or checkpoint cannot be used, and why."""


def require_format(path: Path, found: object, known: int) -> None:
    if str(found) != str(known):
        raise UnusableFile(f"{path} has format {found!s:.20}, and this release reads {known}")


def write_whole(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old file. A link in its place is replaced, not followed."""
    unfinished = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with unfinished.open("xb") as file:
            file.write(content)
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)
