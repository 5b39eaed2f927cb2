import base64
import io

import numpy as np

from lns_model.graph import Milp, build_graph
from lns_model.network import log_scores
from solver_adapters.lns.reduction import whole


def POLICY(problem):
    weights = dict(np.load(io.BytesIO(base64.b64decode(WEIGHTS))))
    graph = build_graph(Milp.like(whole(problem)))
    return lambda window: log_scores(weights, graph, window)
