# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:setcover. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -4.80%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, pscostdown, pscostup, rootredcost, avgsol, lastmove, nactive, ntight, slack):
    score = 1.0 * candsfrac
    score += 0.539 * math.log(nactive + 0.925)
    score += 0.193 * math.log(ntight + 0.364)
    score -= 0.376 * math.log(pscostup + 0.04)
    score -= 0.0646 * math.log(slack + 0.0443)
    score -= 0.0474 * math.log(abs(rootredcost) + 0.0093)
    score += 0.167 * math.log(abs(avgsol) + 0.033)
    score += 0.088 * math.log(pscostdown + 0.038)
    score -= 0.787 * lastmove
    roundup = True
    return (score, roundup)

def myheurdiving_2(candsfrac, pscostdown, pscostup, rootredcost, avgsol, lastmove, nactive, ntight, slack):
    score = 2.0 * candsfrac * (1 - pscostdown)
    score += 0.539 * math.log(nactive + 0.925)
    score += 0.0966 * math.log(ntight + 0.364)
    score -= 0.376 * math.log(pscostup + 0.04)
    score -= 0.0646 * math.log(slack + 0.0443)
    score -= 0.0474 * math.log(abs(rootredcost) + 0.0093)
    score += 0.167 * math.log(abs(avgsol) + 0.033)
    score += 0.088 * math.log(pscostdown + 0.038)
    score -= 0.787 * lastmove
    roundup = True
    return (score, roundup)

def myheurdiving_3(candsfrac, pscostup, ntight, slack):
    score = 1.0 * candsfrac
    score += 0.16 * math.log(ntight + 0.32)
    score -= 0.19 * math.log(pscostup + 0.083)
    score -= 0.111 * math.log(slack + 0.076)
    roundup = True
    return (score, roundup)

def myheurdiving_4(candsfrac, pscostup, nactive, ntight, slack):
    score = candsfrac
    score += 0.404 * math.log(nactive + 1.1)
    score += 0.16 * math.log(ntight + 0.32)
    score -= 0.19 * math.log(pscostup + 0.083)
    score -= 0.111 * math.log(slack + 0.076)
    return (score, True)

def myheurdiving_5(candsfrac, pscostdown, pscostup, avgsol, lastmove, nactive, ntight, slack, nrivals):
    score = 1.0 * candsfrac
    score += 0.539 * math.log(nactive + 0.925)
    score += 0.0966 * math.log(ntight + 0.364)
    score -= 0.376 * math.log(pscostup + 0.04)
    score -= 0.0646 * math.log(slack + 0.0443)
    score += 0.167 * math.log(abs(avgsol) + 0.033)
    score += 0.088 * math.log(pscostdown + 0.038)
    score -= 0.787 * lastmove
    score -= 1.48 * pscostup / (slack + 0.076) / (nrivals + 1)
    roundup = True
    return (score, roundup)

def myheurdiving_6(candsfrac, rootredcost, nactive, ntight, slack):
    score = 1.0 * candsfrac
    score += 0.404 * math.log(nactive + 2.1)
    score += 0.16 * math.log(ntight + 0.32)
    score -= 0.111 * math.log(slack + 0.076)
    score -= 1.09 * abs(rootredcost) ** 0.5
    roundup = True
    return (score, roundup)

def myheurdiving_7(candsfrac, pscostup, nactive, ntight, slack):
    score = 1.84 * candsfrac
    score += 0.404 * math.log(nactive + 1.1)
    score += 0.16 * math.log(ntight + 0.32)
    score -= 0.19 * math.log(pscostup + 0.083)
    score -= 0.111 * math.log(slack + 0.076)
    roundup = True
    return (score, roundup)

def myheurdiving_8(candsfrac, objnorm, pscostdown, rootredcost, avgsol, lastmove, nactive, ntight, slack):
    score = 1.0 * candsfrac
    score += 0.539 * math.log(nactive + 0.925)
    score += 0.0966 * math.log(ntight + 0.364)
    score -= 0.0646 * math.log(slack + 0.0443)
    score -= 0.0474 * math.log(abs(rootredcost) + 0.0093)
    score += 0.167 * math.log(abs(avgsol) + 0.033)
    score += 0.088 * math.log(pscostdown + 0.038)
    score -= 0.787 * lastmove
    score -= 0.476 * objnorm ** 0.5 * abs(lastmove)
    roundup = True
    return (score, roundup)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
