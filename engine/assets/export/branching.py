from solver_adapters.branching import RankedBranching
from solver_adapters.ranking import by_row


def attach(model):
    """Have this pyscipopt.Model branch by the evolved rule. Call it before optimize()."""
    ((function, features),) = EVOLVED
    RankedBranching(by_row(function), features).include_in(model)
