"""A graph file's data, with the place that each value came from."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from engine.errors import InputError

MAX_GRAPH_BYTES = 256_000
MAX_VALUES = 20_000
MAX_NESTING = 20

Location = tuple[str | int, ...]


class GraphError(Exception):
    """Something is wrong at this place in a graph."""

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.location = location


class Source:
    def __init__(self, path: Path, overrides: Sequence[str] = ()) -> None:
        self.path = path
        self.overrides = tuple(overrides)
        self._lines: dict[Location, int] = {}
        self._overridden: list[Location] = []
        try:
            with path.open("rb") as file:
                content = file.read(MAX_GRAPH_BYTES + 1)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        if len(content) > MAX_GRAPH_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_GRAPH_BYTES:,} bytes")
        self.data = self._plain(_parse(content, str(path)), ())
        if not isinstance(self.data, dict):
            raise InputError(f"{path}: expected keys such as task, nodes and edges")
        for override in overrides:
            self._override(override)

    @property
    def task_kind(self) -> str:
        task = self.data.get("task")
        return str(task.get("kind", "diving")) if isinstance(task, dict) else "diving"

    def explain(self, error: GraphError) -> str:
        location = error.location
        key = ".".join(map(str, location))
        if self._is_overridden(location):
            return f"--set {key}: {error}"
        while location and location not in self._lines:
            location = location[:-1]
        line = f":{self._lines[location]}" if location else ""
        return ": ".join(filter(None, [f"{self.path}{line}", key, str(error)]))

    def resolve(self, location: Location, path: str) -> str:
        """A path in the file is relative to the file; one given with --set, to the shell."""
        base = Path() if self._is_overridden(location) else self.path.parent
        return str((base / os.path.expanduser(path)).resolve())

    def _is_overridden(self, location: Location) -> bool:
        """At or below a key that --set gave or made."""
        return any(location[: len(key)] == key for key in self._overridden)

    def _plain(self, node: Any, location: Location) -> Any:
        """Copy to built-in types and note the lines. Aliases count each time they are used."""
        if len(location) > MAX_NESTING or len(self._lines) > MAX_VALUES:
            limits = f"{MAX_VALUES:,} values, nested {MAX_NESTING} deep"
            raise InputError(f"{self.path}: past the limit of {limits}")
        if isinstance(node, bool):
            return str(node).lower()  # As text it still passes for a flag, but not for a number.
        if not isinstance(node, dict | list):
            return node
        places = getattr(getattr(node, "lc", None), "data", None) or {}
        children = {}
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            here = (*location, key)
            self._lines[here] = (
                places[key][0] + 1 if key in places else self._lines.get(location, 1)
            )
            children[key] = self._plain(child, here)
        return children if isinstance(node, dict) else list(children.values())

    def _override(self, override: str) -> None:
        key, equals, text = override.partition("=")
        location = tuple(key.strip().split("."))
        if not equals or not all(location):
            raise InputError(f"--set {override}: expected KEY=VALUE, as in budget.candidates=50")
        section = self.data
        for depth, name in enumerate(location[:-1], 1):
            if section.get(name) is None:
                section[name] = {}
                self._overridden.append(location[:depth])
            section = section[name]
            if not isinstance(section, dict):
                raise InputError(f"--set {key}: {name} has no keys to set")
        # Only brackets and null are YAML. A path or a model's name is taken as typed.
        structured = text.startswith(("[", "{")) or text == "null"
        value = _parse(text.encode(errors="replace"), f"--set {key}") if structured else text
        section[location[-1]] = self._plain(value, location)
        self._overridden.append(location)


def _parse(content: bytes, origin: str) -> Any:
    try:
        return YAML().load(content)
    except MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{origin}{line}: not valid YAML: {error.problem}") from error
    except (YAMLError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{origin}: not valid YAML in UTF-8: {reason}") from error
    except RecursionError:
        raise InputError(f"{origin}: nested deeper than the limit of {MAX_NESTING}") from None
