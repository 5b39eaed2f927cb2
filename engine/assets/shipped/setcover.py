# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:setcover. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -3.89%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# The score rewards candsfrac and math.log(nactive + 0.925) and math.log(ntight + 0.364) and
# math.log(abs(avgsol) + 0.033) and math.log(pscostdown + 0.038), and penalises math.log(pscostup +
# 0.04) and math.log(slack + 0.0443) and math.log(abs(rootredcost) + 0.0093) and lastmove; roundup
# is always True.

import math

def myheurdiving(candsfrac, pscostdown, pscostup, rootredcost, avgsol, lastmove, nactive, ntight, slack):
    score = 1.0 * candsfrac
    score += 0.539 * math.log(nactive + 0.925)
    score += 0.0966 * math.log(ntight + 0.364)
    score -= 0.376 * math.log(pscostup + 0.04)
    score -= 0.0646 * math.log(slack + 0.0443)
    score -= 0.0226 * math.log(abs(rootredcost) + 0.0093)
    score += 0.167 * math.log(abs(avgsol) + 0.033)
    score += 0.088 * math.log(pscostdown + 0.038)
    score -= 0.787 * lastmove
    roundup = True
    return (score, roundup)
