"""What a scorer file offers and asks for, read from its syntax tree. Nothing here runs it."""

import ast
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import decode_source
from pathlib import Path

from engine.errors import InputError, unknown
from sandbox.errors import Misconduct
from sandbox.gate import MAX_SOURCE_BYTES, purify, require_small
from solver_adapters.branching import BRANCHING_FEATURES, STANDARD_BRANCHING_FEATURES
from solver_adapters.destroy_features import DESTROY_FEATURES, STANDARD_DESTROY_FEATURES
from solver_adapters.dive import ALL_FEATURES, EXTRA_FEATURES, PAPER
from solver_adapters.ranking import Features

FUNCTION = "myheurdiving"
SET = "DIVERS"
"""A file is a set if it gives this name a tuple of its functions."""
MAX_SET = 8

Members = dict[str, tuple[str, ...]]
"""Each function that scores, and the features to pass it."""


@dataclass(frozen=True, eq=False)
class Signature:
    """The function that a kind of scorer defines. Its parameters are features, by name."""

    kind: str
    function: str
    features: Features
    standard: tuple[str, ...]
    """The features that prompts offer first."""
    width: int | None = None
    """Of the tuple that it returns, if it is one."""

    def members(self, source: str) -> Members:
        """Raises `Misconduct`. Source that does not parse is left for the gate or jail."""
        functions = _top_level(source)[0]
        if self.function not in functions:
            return {self.function: self.standard}
        arguments = functions[self.function].args
        names = [parameter.arg for parameter in arguments.posonlyargs + arguments.args]
        for _ in arguments.defaults:  # Constants of its own.
            names = names if names[-1] in self.features else names[:-1]
        for name in names or ["none"]:
            if name not in self.features:
                raise Misconduct("forbidden", unknown("feature", name, self.features))
        return {self.function: tuple(dict.fromkeys(names))}

    def pure(self, source: str) -> str:
        """The gate, for every member. Raises `Misconduct`."""
        for function, features in self.members(source).items():
            source = purify(source, function, len(features))
        return source

    def row(self, names: Sequence[str]) -> str:
        """The `struct` format of these features."""
        return "=" + "".join(self.features[name][0] for name in names)


class _Diving(Signature):
    """The paper's features may also be taken by position, and a file may be a set."""

    def members(self, source: str) -> Members:
        functions, sets = _top_level(source)
        names = [[FUNCTION], *map(_listed, sets)][-1]
        return {name: _features(functions[name]) if name in functions else PAPER for name in names}


DIVING = _Diving("diving", FUNCTION, ALL_FEATURES, PAPER, width=2)
BRANCHING = Signature("branching", "branch", BRANCHING_FEATURES, STANDARD_BRANCHING_FEATURES)
DESTROY = Signature("destroy", "destroy", DESTROY_FEATURES, STANDARD_DESTROY_FEATURES)


def read_scorer(path: Path, hint: str = "") -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SOURCE_BYTES + 1)
        # The limit may cut a character in two. Such a file is refused for its size, not run.
        too_large = len(content) > MAX_SOURCE_BYTES
        return content.decode("latin-1") if too_large else decode_source(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}{hint}") from error
    except (SyntaxError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from error


@lru_cache(maxsize=256)
def _top_level(source: str) -> tuple[dict[str, ast.FunctionDef], list[ast.expr | None]]:
    """Its functions, and the values that it gives to the name of a set."""
    require_small(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    functions, sets = {}, list[ast.expr | None]()
    for statement in statements:
        match statement:
            case ast.FunctionDef(name):
                functions[name] = statement
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                sets += [value] if name == SET else []
    return functions, sets


def _listed(value: ast.expr | None) -> list[str]:
    items = value.elts if isinstance(value, ast.Tuple | ast.List) else []
    names = [item.id for item in items if isinstance(item, ast.Name)]
    if not 0 < len(names) == len(items) <= MAX_SET:
        raise Misconduct("forbidden", f"{SET} must be a tuple of 1 to {MAX_SET} function names")
    return names


def _features(function: ast.FunctionDef) -> tuple[str, ...]:
    """By name if all names are features'. Else the paper's by position, and extra ones by name."""
    arguments = function.args
    names = tuple(parameter.arg for parameter in arguments.posonlyargs + arguments.args)
    for parameter in arguments.kwonlyargs:
        if parameter.arg in ALL_FEATURES:
            raise Misconduct("forbidden", f"the feature {parameter.arg} may not stand after *")
    if len(set(names)) < len(names) or (arguments.vararg and len(names) <= len(PAPER)):
        return PAPER
    required = names[: len(names) - len(arguments.defaults)]
    least = 1 if required and ALL_FEATURES.keys() >= set(required) else len(PAPER)
    while len(names) > max(least, len(required)) and names[-1] not in ALL_FEATURES:
        names = names[:-1]  # A constant of its own, as a default.
    odd = [unknown("feature", name, ALL_FEATURES) for name in names if name not in ALL_FEATURES]
    if names and not odd:
        return names
    has_extra = not EXTRA_FEATURES.keys().isdisjoint(names[: len(PAPER)])
    if len(names) < len(PAPER) or (has_extra and len(odd) < len(names) / 2):
        raise Misconduct("forbidden", next(iter(odd), f"{function.name} takes no feature"))
    for name in (further := names[len(PAPER) :]):
        if name not in EXTRA_FEATURES:
            raise Misconduct("forbidden", unknown("extra feature", name, EXTRA_FEATURES))
    return (*PAPER, *further)
