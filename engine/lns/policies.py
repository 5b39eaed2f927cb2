"""Policies by name or file."""

from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path

from engine.errors import InputError, unknown
from lns_model.files import UnusableFile
from lns_model.policy import Policy

SHIPPED = {
    f"shipped:{file.stem}": file
    for file in sorted(Path(str(files("engine") / "assets/policies")).glob("*.safetensors"))
}


def policy_path(name: str, known: Iterable[str]) -> Path:
    """`known` are the names to suggest."""
    path = SHIPPED.get(name) or Path(name)
    if not path.is_file():
        raise InputError(f"{name}: no such file" if path.suffix else unknown("method", name, known))
    return path


def read_policy(path: Path) -> Policy:
    try:
        return Policy.load(path)
    except UnusableFile as error:
        raise InputError(str(error)) from error
