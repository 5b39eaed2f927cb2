# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:facilities --set task.split={train: 8,
# validation: 10, test: 4, tuning: 40}. Seed: 0. Provider: offline genetic programming, not an LLM.
# Test gap -0.44%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# A starting point from the graph file. Then tuned, with new terms in rivalry, obj, rootsolval,
# ntight.

import math

def myheurdiving(candsfrac, obj, rootsolval, ntight, rivalry):
    score = abs(candsfrac - 0.424)
    score += 0.197 * math.log(rivalry + 0.063)
    score += 0.896 * math.log(abs(obj) + 130.0)
    score += 0.335 * math.log(abs(rootsolval) + 0.056)
    score += 0.284 * math.log(ntight + 0.96)
    return (score, candsfrac > 0.611)
