from solver_adapters.lns.warm_start import warm_start
from solver_adapters.ranking import by_row


def attach(model, seconds=10):
    """Search for this long now, and give this pyscipopt.Model the best solution as a start.

    Call it once the model is complete, before optimize(). It returns the objective, or None.
    """
    ((function, features),) = EVOLVED
    return warm_start(model, seconds, by_row(function), features, POLICY)
