# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:setcover. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -5.39%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, rootsolval, ntight, nrivals):
    score = 1.84 * candsfrac
    score += 0.231 * math.log(abs(rootsolval) + 0.031)
    score += 0.157 * math.log(ntight + 0.32)
    score += 0.0677 * math.log(nrivals + 0.77)
    roundup = True
    return (score, roundup)

def myheurdiving_2(candsfrac, candsol, obj, pscostup, nNonz, ntight, slack, ndual, nrivals, rivalry):
    score = 1.0 * candsfrac
    score -= 0.0826 * math.log(pscostup + 0.0524)
    score += 0.333 * math.log(ntight + 0.885)
    score += 0.0394 * math.log(nrivals + 0.811)
    score += 0.594 * math.log(abs(candsol) + 0.038)
    score -= 0.0992 * math.log(abs(obj) + 0.86)
    score += 0.375 * math.log(ndual + 0.31)
    score += 0.511 * math.log(slack + 0.076)
    score += 0.0136 * math.log1p(nNonz) * rivalry
    roundup = True
    return (score, roundup)

def myheurdiving_3(candsfrac, pscostdown, pscostup, lastmove, ntight, nrivals):
    score = 1.0 * candsfrac
    score -= 0.15 * math.log(pscostup + 0.083)
    score += 0.157 * math.log(ntight + 0.32)
    score += 0.0677 * math.log(nrivals + 0.77)
    score -= 0.0572 * abs(pscostdown - 0.5) / (abs(lastmove) + 0.0048)
    roundup = True
    return (score, roundup)

def myheurdiving_4(candsfrac, nlocksdown, pscostdown, pscostup, rootsolval, ntight):
    score = 1.84 * candsfrac
    score += 0.231 * math.log(abs(rootsolval) + 0.031)
    score -= 0.15 * math.log(pscostup + 0.083)
    score += 0.157 * math.log(ntight + 0.32)
    score -= 0.00118 * nlocksdown / (pscostdown + 0.038)
    roundup = True
    return (score, roundup)

def myheurdiving_5(candsfrac, pscostup, rootsolval, ntight, nrivals):
    score = 3.62 * candsfrac
    score += 0.0579 * math.log(abs(rootsolval) + 0.031)
    score -= 0.15 * math.log(pscostup + 0.083)
    score += 0.157 * math.log(ntight + 0.32)
    score += 0.0677 * math.log(nrivals + 0.77)
    roundup = True
    return (score, roundup)

def myheurdiving_6(candsfrac, pscostup, nfrac, ntight, nrivals):
    score = 1.0 * candsfrac
    score -= 0.00254 * math.log(pscostup + 0.083) * nfrac
    score += 0.157 * math.log(ntight + 0.32)
    score += 0.0677 * math.log(nrivals + 0.77)
    roundup = True
    return (score, roundup)

def myheurdiving_7(candsfrac, pscostup, rootsolval, ntight, nrivals):
    score = candsfrac
    score += 0.231 * math.log(abs(rootsolval) + 0.031)
    score -= 0.15 * math.log(pscostup + 0.083)
    score += 0.157 * math.log(ntight + 0.32)
    score += 0.0677 * math.log(nrivals + 0.77)
    return (score, True)

def myheurdiving_8(candsfrac, pscostup, rootsolval, ntight, nrivals):
    score = 1.0 * candsfrac
    score += 0.0832 * math.log(abs(rootsolval) + 0.031) * nrivals ** 0.5
    score -= 0.15 * math.log(pscostup + 0.083)
    score += 0.157 * math.log(ntight + 0.32)
    score -= 0.0677 * math.log(nrivals + 0.77)
    roundup = True
    return (score, roundup)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
