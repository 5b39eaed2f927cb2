# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:facilities --set task.split={train: 8,
# validation: 10, test: 4, tuning: 40}. Seed: 0. Provider: offline genetic programming, not an LLM.
# Test gap -0.31%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# A starting point from the graph file. Then tuned, with new terms in slack, colnorm, rivalry, obj.

import math

def myheurdiving(candsfrac, obj, colnorm, slack, rivalry):
    score = -candsfrac + (candsfrac > 0.91)
    score += 0.101 * math.log(slack + 0.038)
    score += 0.098 * math.log(colnorm + 24)
    score += 0.36 * math.log(rivalry + 0.063)
    score -= 1.54 * math.log(abs(obj) + 130.0)
    return (score, candsfrac > 0.821)
