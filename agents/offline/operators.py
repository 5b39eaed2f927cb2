"""Initialisation, crossover and mutation of formulas."""

import ast
import copy
from collections.abc import Callable, Sequence

from agents.offline.formula import Formula, Term
from agents.offline.grammar import Grammar

# Formulas stay short enough to read.
MOST_TERMS = 5
MOST_FACTORS = 3


def invent(grammar: Grammar) -> Formula:
    rng = grammar.rng
    terms = [grammar.term(rng.lognormvariate(0, 1)) for _ in range(rng.randint(1, 3))]
    return Formula(terms, grammar.condition() if grammar.has_flag else None)


def cross(parents: Sequence[Formula], grammar: Grammar) -> Formula:
    """Most terms of one parent and some of the others'. A shared term gets a blended weight."""
    rng = grammar.rng
    base, *others = parents
    terms = {ast.dump(t.body): t for t in base.terms if rng.random() < 0.9}
    for term in (term for other in others for term in other.terms):
        key = ast.dump(term.body)
        if key in terms:
            share = rng.random()
            terms[key] = Term(share * term.weight + (1 - share) * terms[key].weight, term.body)
        elif len(terms) < MOST_TERMS and rng.random() < 0.3:
            terms[key] = term
    condition = (base if rng.random() < 0.8 else rng.choice(others)).condition
    return Formula(list(terms.values()) or base.terms, condition)


def mutate(original: Formula, grammar: Grammar) -> Formula:
    """One random change. A change that does not apply returns False, and another is drawn."""
    formula = copy.deepcopy(original)
    changes, weights = zip(*_CHANGES.items(), strict=True)
    while not grammar.rng.choices(changes, weights)[0](formula, grammar):
        pass
    return formula


def _add_term(formula: Formula, grammar: Grammar) -> bool:
    if len(formula.terms) >= MOST_TERMS:
        return False
    formula.terms.append(_minor_term(grammar))
    return True


def _minor_term(grammar: Grammar) -> Term:
    return grammar.term(grammar.rng.lognormvariate(-1, 1))


def _drop_term(formula: Formula, grammar: Grammar) -> bool:
    if len(formula.terms) < 2:
        return False
    formula.terms.remove(grammar.rng.choice(formula.terms))
    return True


def _replace_term(formula: Formula, grammar: Grammar) -> bool:
    if dropped := _drop_term(formula, grammar):
        formula.terms.append(_minor_term(grammar))
    return dropped


def _reweigh_term(formula: Formula, grammar: Grammar) -> bool:
    if len(formula.terms) < 2:  # The scale of a whole score changes no choice.
        return False
    grammar.rng.choice(formula.terms).weight *= grammar.rng.lognormvariate(0, 0.8)
    return True


def _negate_term(formula: Formula, grammar: Grammar) -> bool:
    grammar.rng.choice(formula.terms).weight *= -1
    return True


def _extend_term(formula: Formula, grammar: Grammar) -> bool:
    index = grammar.rng.randrange(len(formula.terms))
    operators = sum(isinstance(n, ast.Mult | ast.Div) for n in ast.walk(formula.terms[index].body))
    if operators + 1 >= MOST_FACTORS:
        return False
    formula.terms[index] = grammar.extended(formula.terms[index])
    return True


def _nudge_constant(formula: Formula, grammar: Grammar) -> bool:
    trees = [*filter(None, [formula.condition]), *(term.body for term in formula.terms)]
    constants = [
        (node, node.value)
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, float)
    ]
    if not constants:
        return False
    node, value = grammar.rng.choice(constants)
    node.value = float(f"{value * grammar.rng.lognormvariate(0, 0.4):.2g}")
    return True


def _new_condition(formula: Formula, grammar: Grammar) -> bool:
    if not formula.condition:
        return False
    before, formula.condition = formula.condition, grammar.condition()
    return ast.dump(before) != ast.dump(formula.condition)


_CHANGES: dict[Callable[[Formula, Grammar], bool], float] = {
    _add_term: 3,
    _drop_term: 1,
    _replace_term: 2,
    _reweigh_term: 3,
    _negate_term: 1,
    _extend_term: 2,
    _nudge_constant: 1,
    _new_condition: 1.5,
}
