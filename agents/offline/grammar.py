"""Random building blocks. They know a feature's type and size, and nothing of what it means."""

import ast
import math
from random import Random

from agents.offline.formula import Term
from agents.program import Brief, Feature


class Grammar:
    def __init__(self, brief: Brief, rng: Random) -> None:
        self.rng = rng
        self.has_flag = len(brief.outputs) > 1
        varying = [f for f in brief.features if f.low != f.high]
        self._flags = [f for f in varying if f.kind is bool]
        self._numbers = [f for f in varying if f.kind is not bool] or [
            f for f in brief.features if f.kind is not bool
        ]

    def term(self, size: float = 1.0) -> Term:
        """A product of one to three factors, weighted to be about `size` large."""
        text, typical = self._factor()
        term = Term(self.rng.choice((-size, size)) / typical, _expression(text))
        for _ in range(self.rng.choice((0, 0, 1, 1, 2))):
            term = self.extended(term)
        return term

    def extended(self, term: Term) -> Term:
        """The term times or over one more factor, about as large as before."""
        if self.rng.random() < 0.5:
            text, typical = self._factor()
            return Term(term.weight / typical, ast.BinOp(term.body, ast.Mult(), _expression(text)))
        feature = self.rng.choice(self._numbers)
        guard = 1 if feature.kind is int else _rounded(0.1 * _typical(feature))
        divisor = _expression(f"{_magnitude(feature)} + {guard}")
        return Term(
            term.weight * (_typical(feature) + guard), ast.BinOp(term.body, ast.Div(), divisor)
        )

    def condition(self) -> ast.expr:
        rng = self.rng
        one, other = rng.choice(self._numbers), rng.choice(self._numbers)
        sign = rng.choice("<>")
        threshold = _rounded(rng.uniform(one.low, one.high))
        choices = ["True", "False", f"{one.name} {sign} {threshold}"]
        if other is not one:
            scale = _rounded(_typical(one) / _typical(other))
            choices.append(f"{_magnitude(one)} {sign} {scale} * {_magnitude(other)}")
        if self._flags:
            choices.append(rng.choice(("", "not ")) + rng.choice(self._flags).name)
        return _expression(rng.choice(choices))

    def _factor(self) -> tuple[str, float]:
        """An expression that is defined for every input, and its typical size."""
        feature = self.rng.choice(self._numbers + self._flags)
        if feature.kind is bool:
            return self.rng.choice((feature.name, f"(not {feature.name})")), 1.0
        size, typical = _magnitude(feature), _typical(feature)
        power = self.rng.choice((0.5, 2.0))
        middle = _rounded((feature.low + feature.high) / 2)
        shapes = [
            (size, typical),
            (size, typical),
            (f"{size} ** {power}", typical**power),
            (f"math.log1p({size})", math.log1p(typical)),
        ]
        if 0 <= feature.low < feature.high <= 1:
            shapes += [(f"1 - {feature.name}", 0.5), (f"abs({feature.name} - {middle})", 0.25)]
        elif feature.low < 0 < feature.high:
            shapes.append((feature.name, typical))
        return self.rng.choice(shapes)


def _magnitude(feature: Feature) -> str:
    return f"abs({feature.name})" if feature.signed else feature.name


def _typical(feature: Feature) -> float:
    return feature.typical or 1.0


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _expression(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body
