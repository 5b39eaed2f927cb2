"""A scorer's numeric constants, as a point that an optimiser can move."""

import ast
import math
from collections.abc import Iterator, Sequence

_GUARD, _STAND_IN = 1e-5, 1e8
_STEP, _THRESHOLD_STEP = 0.5, 0.2
_MOST = 40


def count(code: str) -> int:
    return len(_tunable(ast.parse(code)))


def moved(code: str, point: Sequence[float]) -> str:
    """The origin is the code as it is. Constants are scaled, so a guard never reaches zero."""
    tree = ast.parse(code)
    for (node, value, step), distance in zip(_tunable(tree), point, strict=True):
        node.value = readable(value * math.exp(step * max(-10.0, min(10.0, distance))))
    return ast.unparse(tree) + "\n"


def readable(value: float) -> float:
    return float(f"{value:.3g}")


def _tunable(tree: ast.AST) -> list[tuple[ast.Constant, float, float]]:
    return list(_search(tree, _STEP))[:_MOST]


def _search(node: ast.AST, step: float) -> Iterator[tuple[ast.Constant, float, float]]:
    """Not what gives a formula its shape: 0, a plain 1, exponents, indices, counts, epsilons."""
    match node:
        case ast.Constant(bool()) | ast.Call(ast.Name("range" | "round")):
            pass
        case ast.Compare(_, [ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn()]):
            pass
        case ast.Assign(_, ast.Constant(int())) | ast.AugAssign(_, ast.Pow()):
            pass
        case ast.BinOp(ast.List() | ast.Tuple() as base):
            yield from _search(base, step)
        case ast.Call(ast.Name("pow") | ast.Attribute(_, "pow"), [base, *_]):
            yield from _search(base, step)
        case ast.Constant(int() | float() as value):
            if _GUARD < value < _STAND_IN and repr(value) != "1":
                yield node, value, step
        case ast.BinOp(base, ast.Pow() | ast.Mod()) | ast.Subscript(base):
            yield from _search(base, step)
        case _:
            inner = _THRESHOLD_STEP if isinstance(node, ast.Compare) else step
            for child in ast.iter_child_nodes(node):
                yield from _search(child, inner)
