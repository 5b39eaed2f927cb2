"""Add terms to a scorer's score, and take them away."""

import ast
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from engine.rewriting.constants import readable
from engine.scoring.signature import DIVING, Signature


def can_add(code: str, feature: str, signature: Signature = DIVING) -> bool:
    """It needs one return, at its end, parameters named as the features, and the name unused."""
    function = _function(ast.parse(code), signature)
    returns = [node for node in ast.walk(function) if isinstance(node, ast.Return)]
    taken = _names(ast.parse(code), ast.Store) | _names(function, ast.Load)
    if returns != [function.body[-1]] or not _outputs(returns[0], signature):
        return False
    return _takes_features(function, code, signature) and feature not in taken


def with_added(code: str, weights: dict[str, float], signature: Signature = DIVING) -> str:
    """`score += weight * term` for each, just before the return. Ask `can_add` first."""
    if not weights:
        return code
    tree, used = ast.parse(code), _names(ast.parse("\n".join(weights)), ast.Load)
    if "math" in used and not any(isinstance(statement, ast.Import) for statement in tree.body):
        tree.body.insert(0, ast.Import([ast.alias("math")]))
    function = _function(tree, signature)
    returned: Any = function.body.pop()
    number, *flags = _outputs(returned, signature)
    # The direction may depend on the score as it was.
    local = "score" in _names(function, ast.Store) - _names(ast.Tuple(flags), ast.Load)
    plain, name = local and ast.unparse(number) == "score", "score"
    while not plain and name in _names(function, ast.Load) | _names(returned, ast.Load):
        name = f"tuned_{name}"
    lines = [] if plain else [f"{name} = {ast.unparse(number)}"]
    lines += (f"{name} {'-+'[w > 0]}= {readable(abs(w))} * {f}" for f, w in weights.items())
    outputs = ", ".join([name, *(f"({ast.unparse(flag)})" for flag in flags)])
    function.body += ast.parse("\n".join([*lines, f"return {outputs}"])).body
    _set_parameters(function, {parameter.arg for parameter in function.args.args} | used, signature)
    return ast.unparse(tree) + "\n"


def without_term(code: str, number: int, signature: Signature = DIVING) -> str | None:
    """The code less one term of its score, or None if it has no more terms than `number`.

    Only the score's own sum is touched: a guard that never fired here may be needed elsewhere.
    """
    tree = ast.parse(code)
    function = _function(tree, signature)
    removals = list(_removals(function, signature))
    if number >= len(removals):
        return None
    removals[number]()
    _tidy(function)
    if "math" not in _names(tree, ast.Load):
        tree.body = [s for s in tree.body if not isinstance(s, ast.Import)]
    parameters = tuple(parameter.arg for parameter in function.args.args)
    used = (_names(function, ast.Load) | _names(function, ast.Store)).intersection(parameters)
    if used and _takes_features(function, code, signature):
        as_in_paper = signature is DIVING and parameters == signature.standard
        _set_parameters(function, set(parameters) if as_in_paper else used, signature)
    return ast.unparse(tree) + "\n"


def _outputs(returned: ast.Return, signature: Signature) -> list[ast.expr]:
    """The score first. None, unless each is written out."""
    match returned.value, signature.width:
        case ast.Tuple(items), width if len(items) == width:
            return [] if any(isinstance(item, ast.Starred) for item in items) else items
        case ast.expr() as number, None:
            return [number]
    return []


def _takes_features(function: ast.FunctionDef, code: str, signature: Signature) -> bool:
    return ast.unparse(function.args) == ", ".join(signature.members(code)[signature.function])


def _removals(function: ast.FunctionDef, signature: Signature) -> Iterator[Callable[[], None]]:
    nodes = list(ast.walk(function))
    returns = {n: o for n in nodes if isinstance(n, ast.Return) and (o := _outputs(n, signature))}
    scores = {outputs[0].id for outputs in returns.values() if isinstance(outputs[0], ast.Name)}
    for node in nodes:
        match node:  # There, a term may be what keeps the score in the operation's domain.
            case ast.BinOp(_, ast.Div() | ast.FloorDiv() | ast.Mod(), operand):
                scores -= _names(operand, ast.Load)
            case ast.Call(ast.Attribute()) | ast.BinOp(_, ast.Pow()):
                scores -= _names(node, ast.Load)
    for returned, outputs in returns.items():
        in_tuple, alone = partial(outputs.__setitem__, 0), partial(setattr, returned, "value")
        yield from _summands(outputs[0], in_tuple if signature.width else alone)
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


def _function(tree: ast.Module, signature: Signature) -> ast.FunctionDef:
    functions = (s for s in tree.body if isinstance(s, ast.FunctionDef))
    return [function for function in functions if function.name == signature.function][-1]


def _set_parameters(function: ast.FunctionDef, features: set[str], signature: Signature) -> None:
    function.args.args = [ast.arg(name) for name in signature.features if name in features]


def _names(tree: ast.AST, context: type[ast.expr_context]) -> set[str]:
    return {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, context)}
