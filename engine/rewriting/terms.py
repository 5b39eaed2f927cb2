"""Add terms to a scorer's score, and take them away."""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from engine.rewriting.constants import readable
from engine.scoring.signature import FUNCTION, members_of
from solver_adapters.dive import ALL_FEATURES, PAPER


def can_add(code: str, feature: str) -> bool:
    """It needs one return, of a pair, parameters named as the features, and the name unused."""
    function = _function(ast.parse(code))
    returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
    named = ast.unparse(function.args) == ", ".join(members_of(code)[FUNCTION])
    taken = _names(ast.parse(code), ast.Store) | _names(function, ast.Load)
    match returns:
        case [ast.Return(ast.Tuple([ast.Starred(), _] | [_, ast.Starred()]))]:
            return False
        case [ast.Return(ast.Tuple([_, _])) as only]:
            return only is function.body[-1] and named and feature not in taken
    return False


def with_added(code: str, weights: dict[str, float]) -> str:
    """`score += weight * term` for each, just before the return. Ask `can_add` first."""
    if not weights:
        return code
    tree, used = ast.parse(code), _names(ast.parse("\n".join(weights)), ast.Load)
    if "math" in used and not any(isinstance(statement, ast.Import) for statement in tree.body):
        tree.body.insert(0, ast.Import([ast.alias("math")]))
    function = _function(tree)
    returned: Any = function.body.pop()
    number, flag = map(ast.unparse, returned.value.elts)
    # The direction may depend on the score as it was.
    local = "score" in _names(function, ast.Store)
    plain = local and number == "score" and "score" not in _names(returned.value.elts[1], ast.Load)
    name = "score"
    while not plain and name in _names(function, ast.Load) | _names(returned, ast.Load):
        name = f"tuned_{name}"
    lines = [] if plain else [f"{name} = {number}"]
    lines += (f"{name} {'-+'[w > 0]}= {readable(abs(w))} * {f}" for f, w in weights.items())
    function.body += ast.parse("\n".join([*lines, f"return {name}, ({flag})"])).body
    _set_parameters(function, {parameter.arg for parameter in function.args.args} | used)
    return ast.unparse(tree) + "\n"


def without_term(code: str, number: int) -> str | None:
    """The code less one term of its score, or None if it has no more terms than `number`.

    Only the score's own sum is touched: a guard that never fired here may be needed elsewhere.
    """
    tree = ast.parse(code)
    function = _function(tree)
    removals = list(_removals(function))
    if number >= len(removals):
        return None
    removals[number]()
    _tidy(function)
    if "math" not in _names(tree, ast.Load):
        tree.body = [s for s in tree.body if not isinstance(s, ast.Import)]
    parameters = tuple(parameter.arg for parameter in function.args.args)
    used = (_names(function, ast.Load) | _names(function, ast.Store)).intersection(parameters)
    if used and ast.unparse(function.args) == ", ".join(members_of(code)[FUNCTION]):
        _set_parameters(function, set(PAPER) if parameters == PAPER else used)
    return ast.unparse(tree) + "\n"


def _removals(function: ast.FunctionDef) -> Iterator[Callable[[], None]]:
    nodes = list(ast.walk(function))
    returned = [n.value for n in nodes if isinstance(n, ast.Return)]
    pairs = [value for value in returned if isinstance(value, ast.Tuple) and value.elts]
    scores = {pair.elts[0].id for pair in pairs if isinstance(pair.elts[0], ast.Name)}
    for node in nodes:
        match node:  # There, a term may be what keeps the score in the operation's domain.
            case ast.BinOp(_, ast.Div() | ast.FloorDiv() | ast.Mod(), operand):
                scores -= _names(operand, ast.Load)
            case ast.Call(ast.Attribute()) | ast.BinOp(_, ast.Pow()):
                scores -= _names(node, ast.Load)
    for pair in pairs:
        yield from _summands(pair.elts[0], partial(pair.elts.__setitem__, 0))
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if name in scores:
                yield from _summands(value, partial(setattr, node, "value"))
                if not isinstance(value, ast.Constant):
                    yield partial(setattr, node, "value", ast.Constant(0.0))
        for block in _blocks(node):
            for index, statement in enumerate(block):
                match statement:
                    case ast.AugAssign(ast.Name(name)) if name in scores:
                        yield partial(block.__setitem__, index, ast.Pass())


def _summands(node: ast.expr, put: Callable[[ast.expr], None]) -> Iterator[Callable[[], None]]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
            yield partial(put, left)
            negated = isinstance(operator, ast.Sub)
            yield partial(put, ast.UnaryOp(ast.USub(), right) if negated else right)
            yield from _summands(left, partial(setattr, node, "left"))


def _tidy(function: ast.FunctionDef) -> None:
    """Remove the branches and variables that served only what is gone."""
    before = ""
    while before != (before := ast.dump(function)):
        read = _names(function, ast.Load)
        for node in reversed(list(ast.walk(function))):
            for block in _blocks(node):
                kept = [statement for statement in block if not _is_idle(statement, read)]
                block[:] = kept or ([ast.Pass()] if block is getattr(node, "body", None) else [])


def _is_idle(statement: ast.stmt, read: set[str]) -> bool:
    match statement:
        case ast.Pass() | ast.If(_, [ast.Pass()], []):
            return True
        case ast.Assign([ast.Name(name)]) | ast.AugAssign(ast.Name(name)):
            return name not in read
    return False


def _blocks(node: ast.AST) -> list[list[ast.stmt]]:
    blocks = (getattr(node, field, None) for field in ("body", "orelse"))
    return [block for block in blocks if isinstance(block, list)]


def _function(tree: ast.Module) -> ast.FunctionDef:
    return [s for s in tree.body if isinstance(s, ast.FunctionDef) and s.name == FUNCTION][-1]


def _set_parameters(function: ast.FunctionDef, features: set[str]) -> None:
    function.args.args = [ast.arg(name) for name in ALL_FEATURES if name in features]


def _names(tree: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
