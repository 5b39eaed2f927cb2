# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:indset. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -5.45%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# The score rewards abs(candsfrac - 0.797) * (1 - rootsolval) and math.log(abs(rootsolval) + 0.0617)
# and math.log(nrivals + 0.48) and math.log(abs(avgsol) + 0.05), and penalises math.log(nlocksup +
# 0.394) and abs(rootsolval - 0.398) / (slack + 0.0119) and nactive ^ 0.5 and math.log(colnorm +
# 0.25) and math.log(ntight + 0.48); roundup holds when candsfrac > 0.358.

import math

def myheurdiving(candsfrac, nlocksup, rootsolval, colnorm, avgsol, nactive, ntight, slack, nrivals):
    score = 1.4 * abs(candsfrac - 0.797) * (1 - rootsolval)
    score -= 0.00244 * math.log(nlocksup + 0.394)
    score += 0.0243 * math.log(abs(rootsolval) + 0.0617)
    score -= 0.145 * abs(rootsolval - 0.398) / (slack + 0.0119)
    score -= 0.0809 * nactive ** 0.5
    score -= 0.615 * math.log(colnorm + 0.25)
    score += 0.213 * math.log(nrivals + 0.48)
    score -= 0.112 * math.log(ntight + 0.48)
    score += 2.09 * math.log(abs(avgsol) + 0.05)
    roundup = candsfrac > 0.358
    return (score, roundup)
