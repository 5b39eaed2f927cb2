"""Find a role, step or provider by name. Built-in ones are entry points like anybody else's."""

import runpy
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from engine.errors import unknown


class PluginError(Exception):
    """A name leads to nothing usable."""


@cache
def installed(kind: str) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"fathom.{kind}s")}


def find(kind: str, name: str, folder: Path) -> Any:
    """`name` is an installed name, `module:Class`, or `file.py:Class` relative to `folder`.

    A plug-in is the user's own code, and runs on the host.
    """
    home, colon, attribute = name.rpartition(":")
    if not colon and name not in installed(kind):
        raise PluginError(unknown(kind, name, installed(kind)))
    try:
        if home.endswith(".py"):
            defined = runpy.run_path(str(folder / home))
            if attribute not in defined:
                raise PluginError(unknown("class", attribute, defined))
            return defined[attribute]
        return (EntryPoint(name, name, kind) if colon else installed(kind)[name]).load()
    except PluginError:
        raise
    except Exception as error:  # Importing a plug-in can raise anything.
        raise PluginError(f"cannot load {name}: {type(error).__name__}: {error}") from error
