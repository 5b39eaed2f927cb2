from solver_adapters.dive import row_by_row
from solver_adapters.tree import include_divers


def attach(model, frequency=0):
    """Have this pyscipopt.Model dive at its root, and at every `frequency`-th depth if not 0."""
    members = [(row_by_row(function), features) for function, features in EVOLVED]
    include_divers(model, members, frequency, 0)
