"""The genome: a sum of terms for a number, and a condition for a flag."""

import ast
import re
import textwrap
from dataclasses import dataclass
from typing import Self

from agents.program import Brief, Program


@dataclass
class Term:
    """`weight * body`."""

    weight: float
    body: ast.expr

    @classmethod
    def parse(cls, node: ast.expr, sign: float) -> Self:
        """Take the leading constant out of a product."""
        match node:
            case ast.BinOp(ast.Constant(int() | float() as weight), ast.Mult(), body):
                return cls(sign * weight, body)
            case ast.BinOp(ast.UnaryOp(ast.USub(), left), ast.Mult() as times, body):
                return cls.parse(ast.BinOp(left, times, body), -sign)
            case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
                term = cls.parse(left, sign)
                return cls(term.weight, ast.BinOp(term.body, operator, right))
        return cls(sign, node)

    def text(self, weight: float) -> str:
        return ast.unparse(_prefixed(ast.Constant(float(f"{weight:.3g}")), self.body))


@dataclass
class Formula:
    terms: list[Term]
    condition: ast.expr | None
    """None for a function that returns only a number."""

    @classmethod
    def parse(cls, code: str, brief: Brief) -> Self | None:
        """Read straight-line code that ends by returning its outputs; None for any other shape."""
        try:
            function = ast.parse(code).body[-1]
        except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
            return None
        if not isinstance(function, ast.FunctionDef):
            return None
        parameters = [parameter.arg for parameter in function.args.args]
        by_name = {feature.name for feature in brief.features}.issuperset(parameters)
        renamed = {} if by_name else dict(zip(parameters, brief.standard, strict=False))
        values = _Substitution({name: ast.Name(feature) for name, feature in renamed.items()})
        for statement in function.body:
            match statement:
                case ast.Assign([ast.Name(name)], value):
                    values.known[name] = values.visit(value)
                case ast.AugAssign(ast.Name(name), operator, value) if name in values.known:
                    values.known[name] = ast.BinOp(
                        values.known[name], operator, values.visit(value)
                    )
                case ast.Return(ast.Tuple([number, flag])) if len(brief.outputs) > 1:
                    return cls(_terms(values.visit(number), 1.0), values.visit(flag))
                case ast.Return(ast.expr() as number) if len(brief.outputs) == 1:
                    return cls(_terms(values.visit(number), 1.0), None)
                case ast.Expr(ast.Constant()):
                    continue
                case _:
                    break
            if values.too_large():
                break
        return None

    def as_program(self, brief: Brief) -> Program:
        number, *flag = (output.name for output in brief.outputs)
        first, *others = self.terms
        lines = [f"{number} = {first.text(first.weight)}"]
        lines += [f"{number} {'-+'[t.weight > 0]}= {t.text(abs(t.weight))}" for t in others]
        lines += [f"{flag[0]} = {ast.unparse(self.condition)}"] if self.condition else []
        lines.append(f"return {', '.join([number, *flag])}")
        body = textwrap.indent("\n".join(lines), "    ")
        header = "import math\n\n" if "math." in body else ""
        return Program(f"{header}{_signature(body, brief)}\n{body}", self._describe(brief))

    def _describe(self, brief: Brief) -> str:
        number, flag = brief.outputs[0].name, brief.outputs[-1].name
        clauses = []
        for verb, sign in (("rewards", 1), ("penalises", -1)):
            if bodies := [ast.unparse(t.body) for t in self.terms if t.weight * sign > 0]:
                clauses.append(f"{verb} {' and '.join(bodies)}".replace("**", "^"))
        if not self.condition:
            return f"The {number} {', and '.join(clauses)}."
        condition = ast.unparse(self.condition)
        when = (
            f"is always {condition}"
            if isinstance(self.condition, ast.Constant)
            else f"holds when {condition}"
        )
        return f"The {number} {', and '.join(clauses)}; {flag} {when}."


def _signature(body: str, brief: Brief) -> str:
    """Where features are on offer, only those that it uses."""
    words = set(re.findall(r"\w+", body))
    used = [feature.name for feature in brief.features if feature.name in words]
    if not used or len(brief.standard) == len(brief.features):
        return brief.signature
    return f"def {brief.function}({', '.join(used)}):"


class _Substitution(ast.NodeTransformer):
    """Replaces variables by the expressions that they hold."""

    _MOST_NODES = 400

    def __init__(self, known: dict[str, ast.expr]) -> None:
        self.known = known

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.known.get(node.id, node)

    def too_large(self) -> bool:
        """Each `x = x * x` doubles the tree."""
        walks = (
            zip(range(self._MOST_NODES), ast.walk(v), strict=False) for v in self.known.values()
        )
        return any(len(list(walk)) == self._MOST_NODES for walk in walks)


def _terms(node: ast.expr, sign: float) -> list[Term]:
    match node:
        case ast.BinOp(left, ast.Add() | ast.Sub() as operator, right):
            return _terms(left, sign) + _terms(
                right, sign if isinstance(operator, ast.Add) else -sign
            )
    return [Term.parse(node, sign)]


def _prefixed(factor: ast.expr, body: ast.expr) -> ast.expr:
    """`factor * body` with no brackets around a product."""
    match body:
        case ast.BinOp(left, ast.Mult() | ast.Div() as operator, right):
            return ast.BinOp(_prefixed(factor, left), operator, right)
    return ast.BinOp(factor, ast.Mult(), body)
