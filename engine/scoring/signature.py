"""What a scorer file offers and asks for, read from its syntax tree. Nothing here runs it."""

import ast
import warnings
from functools import lru_cache

from engine.errors import unknown
from sandbox.errors import Misconduct
from sandbox.gate import purify, require_small
from solver_adapters.dive import ALL_FEATURES, EXTRA_FEATURES, PAPER

FUNCTION = "myheurdiving"
SET = "DIVERS"
"""A file is a set if it gives this name a tuple of its functions."""
MAX_SET = 8

Members = dict[str, tuple[str, ...]]
"""Each function that dives, and the features to pass it."""


@lru_cache(maxsize=1024)
def members_of(source: str) -> Members:
    """Raises `Misconduct`. Source that does not parse is left for the gate or jail to explain."""
    require_small(source)
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        statements = []
    names, functions = [FUNCTION], {}
    for statement in statements:
        match statement:
            case ast.FunctionDef(name):
                functions[name] = statement
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=value):
                names = _listed(value) if name == SET else names
    return {name: _features(functions[name]) if name in functions else PAPER for name in names}


def pure(source: str) -> str:
    """The gate, for every member. Raises `Misconduct`."""
    for function, features in members_of(source).items():
        source = purify(source, function, len(features))
    return source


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
