# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:facilities --set task.split={train: 8,
# validation: 10, test: 4, tuning: 40}. Seed: 0. Provider: offline genetic programming, not an LLM.
# Test gap -1.19%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, candsol, obj, pscostup, rootsolval, rootredcost, ntight, slack, rivalry):
    score = 0.0152 * abs(candsfrac - 0.744) * pscostup ** 2.0
    score += 0.41 * math.log(rivalry + 0.317)
    score += 1.4 * math.log(abs(obj) + 323.0)
    score += 1.05 * math.log(abs(rootsolval) + 0.155)
    score += 0.19 * math.log(ntight + 0.644)
    score += 0.0319 * math.log(abs(rootredcost) + 0.66)
    score -= 0.379 * math.log(slack + 0.038)
    score -= 0.438 * math.log(pscostup + 0.81)
    score -= 0.184 * math.log(abs(candsol) + 0.042)
    roundup = candsfrac > 0.671
    return (score, roundup)

def myheurdiving_2(candsfrac, candsol, obj, rootsolval, colnorm, ntight):
    score = 1.0 * abs(candsfrac - 0.424)
    score += 0.896 * math.log(abs(obj) + 130.0)
    score += 0.335 * math.log(abs(rootsolval) + 0.056)
    score += 0.284 * math.log(ntight + 0.96)
    score += 0.0106 * abs(candsol) * colnorm
    roundup = candsfrac > 0.611
    return (score, roundup)

def myheurdiving_3(candsfrac):
    return (candsfrac, True)

def myheurdiving_4(candsfrac, obj, rootsolval, depth, ntight, rivalry):
    score = 1.0 * abs(candsfrac - 0.424)
    score += 0.197 * math.log(rivalry + 0.063)
    score += 0.896 * math.log(abs(obj) + 130.0)
    score += 0.335 * math.log(abs(rootsolval) + 0.056)
    score += 0.284 * math.log(ntight + 0.96)
    roundup = depth < 14.0 * candsfrac
    return (score, roundup)

def myheurdiving_5(candsfrac, obj, lastmove, ntight, rivalry):
    score = 1.0 * abs(candsfrac - 0.424)
    score += 0.197 * math.log(rivalry + 0.063)
    score += 0.896 * math.log(abs(obj) + 130.0)
    score += 0.284 * math.log(ntight + 0.96)
    score += 1.96 * lastmove / (rivalry + 0.063)
    roundup = candsfrac > 0.611
    return (score, roundup)

def myheurdiving_6(candsfrac):
    return (-candsfrac, False)

def myheurdiving_7(candsfrac, obj, rootsolval, depth, ntight, rivalry):
    score = 7.0 * abs(candsfrac - 0.424) / (depth + 1)
    score += 0.0834 * math.log(rivalry + 0.063) * math.log1p(ntight)
    score += 0.896 * math.log(abs(obj) + 130.0)
    score += 0.335 * math.log(abs(rootsolval) + 0.056)
    score += 0.284 * math.log(ntight + 0.96)
    roundup = candsfrac > 0.611
    return (score, roundup)

def myheurdiving_8(candsfrac, candsol, obj, pscostup, rootsolval, rootredcost, ntight, slack, rivalry):
    score = abs(candsfrac - 0.744)
    score += 0.41 * math.log(rivalry + 0.317)
    score += 1.4 * math.log(abs(obj) + 323.0)
    score += 1.05 * math.log(abs(rootsolval) + 0.155)
    score += 0.19 * math.log(ntight + 0.644)
    score += 0.0319 * math.log(abs(rootredcost) + 0.66)
    score -= 0.379 * math.log(slack + 0.038)
    score -= 0.438 * math.log(pscostup + 0.81)
    score -= 0.184 * math.log(abs(candsol) + 0.042)
    return (score, candsfrac > 0.671)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
