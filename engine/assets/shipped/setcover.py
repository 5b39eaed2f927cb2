# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:setcover. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -4.26%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# The score rewards candsfrac and math.log(abs(rootsolval) + 0.031) and math.log(ntight + 0.32) and
# math.log(nrivals + 0.77); roundup is always True.

import math

def myheurdiving(candsfrac, rootsolval, ntight, nrivals):
    score = 1.84 * candsfrac
    score += 0.231 * math.log(abs(rootsolval) + 0.031)
    score += 0.157 * math.log(ntight + 0.32)
    score += 0.0677 * math.log(nrivals + 0.77)
    roundup = True
    return (score, roundup)
