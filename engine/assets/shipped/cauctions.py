# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:cauctions. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -1.08%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# A starting point from the graph file. Then tuned, with new terms in rootsolval, colnorm, obj,
# ntight.

import math

def myheurdiving(candsfrac, obj, rootsolval, colnorm, ntight):
    score = candsfrac
    score += 0.0443 * math.log(abs(rootsolval) + 0.015)
    score -= 0.0621 * math.log(colnorm + 0.23)
    score += 0.234 * math.log(abs(obj) + 24)
    score += 0.123 * math.log(ntight + 0.36)
    return (score, True)
