# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:indset. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -6.11%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# The score rewards -candsfrac and candsfrac > 1.4 and math.log(ntight + 0.48) and math.log(colnorm
# + 0.25), and penalises math.log(ndual + 0.1); roundup holds when candsfrac > 0.771.

import math

def myheurdiving(candsfrac, colnorm, ntight, ndual):
    score = 1.0 * -candsfrac
    score += 0.0191 * math.log(ntight + 0.48)
    score += 0.0116 * math.log(colnorm + 0.25)
    score -= 0.01 * math.log(ndual + 0.1)
    roundup = candsfrac > 0.771
    return (score, roundup)
