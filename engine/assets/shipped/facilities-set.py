# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:facilities --set task.split={train: 12,
# validation: 16, test: 4, tuning: 40}. Seed: 0. Provider: offline genetic programming, not an LLM.
# Test gap -1.51%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, candsol, obj, pscostup, rootsolval, colnorm, rootredcost, avgsol, lastmove, ntight, slack, dualnorm, knapfit):
    score = 0.02 * candsfrac * pscostup ** 2.0
    score -= 1.91 * lastmove
    score -= 0.847 * math.log(ntight + 0.639)
    score -= 0.0634 * math.log(abs(candsol) + 0.0842)
    score += 0.337 * math.log(abs(avgsol) + 0.199)
    score += 1.07e-07 * pscostup * abs(obj) * colnorm
    score -= 0.431 * math.log(dualnorm + 100.0)
    score += 0.827 * math.log(abs(rootsolval) + 0.056)
    score -= 0.059 * math.log(abs(rootredcost) + 0.66)
    score += 0.188 * math.log(slack + 0.038)
    roundup = knapfit >= 0
    return (score, roundup)

def myheurdiving_2(candsfrac, candsol, obj, pscostup, colnorm, lastmove, ntight, knapfit):
    score = 1.0 * candsfrac
    score -= 1.82 * lastmove
    score -= 1.24 * math.log(ntight + 0.96)
    score -= 0.121 * math.log(abs(candsol) + 0.042)
    score += 1.07e-07 * pscostup * abs(obj) * colnorm
    score -= 0.000502 * abs(obj) / (pscostup + 0.81)
    roundup = knapfit >= 0
    return (score, roundup)

def myheurdiving_3(candsfrac, candsol, depth, colnorm, avgsol, lastmove, ntight, knapfit):
    score = 0.0278 * candsfrac * depth ** 2.0
    score -= 1.82 * lastmove
    score -= 1.24 * math.log(ntight + 0.96)
    score -= 0.121 * math.log(abs(candsol) + 0.042)
    score += 0.133 * math.log(abs(avgsol) + 0.054)
    score -= 0.0106 * abs(candsol) * colnorm
    roundup = knapfit >= 0
    return (score, roundup)

def myheurdiving_4(candsfrac, candsol, obj, pscostup, colnorm, avgsol, lastmove, knapfit):
    score = 1.0 * candsfrac
    score -= 1.82 * lastmove
    score -= 0.121 * math.log(abs(candsol) + 0.042)
    score += 0.133 * math.log(abs(avgsol) + 0.054)
    score += 1.07e-07 * pscostup * abs(obj) * colnorm
    roundup = knapfit >= 0
    return (score, roundup)

def myheurdiving_5(candsfrac):
    return (candsfrac, True)

def myheurdiving_6(candsol, obj, pscostup, colnorm, avgsol, lastmove, ntight, knapfit):
    score = -1.82 * lastmove
    score -= 1.24 * math.log(ntight + 0.96)
    score -= 0.121 * math.log(abs(candsol) + 0.042)
    score += 0.133 * math.log(abs(avgsol) + 0.054)
    score += 1.07e-07 * pscostup * abs(obj) * colnorm
    roundup = knapfit >= 0
    return (score, roundup)

def myheurdiving_7(candsfrac, candsol, avgsol, lastmove, ntight, knapfit):
    score = candsfrac - 9.1 * knapfit
    score -= 1.82 * lastmove
    score -= 1.24 * math.log(ntight + 0.96)
    score -= 0.121 * math.log(abs(candsol) + 0.042)
    score += 0.133 * math.log(abs(avgsol) + 0.054)
    return (score, knapfit >= 0)

def myheurdiving_8(candsfrac, candsol, colnorm, avgsol, lastmove, ntight, knapfit):
    score = 0.131 * candsfrac / (abs(knapfit) + 0.012)
    score -= 1.82 * lastmove
    score -= 1.24 * math.log(ntight + 0.96)
    score -= 0.121 * math.log(abs(candsol) + 0.042)
    score += 0.133 * math.log(abs(avgsol) + 0.054)
    score -= 0.0106 * abs(candsol) * colnorm
    roundup = knapfit >= 0
    return (score, roundup)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
