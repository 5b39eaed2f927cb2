# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:indset. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -6.27%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, colnorm, ntight, ndual, nrivals):
    score = 0.0
    score += 0.0191 * math.log(ntight + 0.48)
    score += 0.0116 * math.log(colnorm + 0.25)
    score += 0.0189 * math.log(nrivals + 0.48)
    score -= 0.01 * math.log(ndual + 0.1)
    roundup = candsfrac > 0.5
    return (score, roundup)

def myheurdiving_2(candsfrac, colnorm, ntight, ndual, nrivals):
    score = 1.0 * -candsfrac
    score += 0.0191 * math.log(ntight + 0.48)
    score -= 0.0116 * math.log(colnorm + 0.25)
    score += 0.0384 * math.log(nrivals + 0.48) / (ndual + 1)
    score -= 0.01 * math.log(ndual + 0.1)
    roundup = candsfrac > 0.771
    return (score, roundup)

def myheurdiving_3(candsfrac, colnorm, ntight, nrivals):
    score = 1.0 * -candsfrac
    score += 0.0191 * math.log(ntight + 0.48)
    score += 0.0116 * math.log(colnorm + 0.25)
    score += 0.0189 * math.log(nrivals + 0.48)
    roundup = candsfrac > 0.771
    return (score, roundup)

def myheurdiving_4(candsfrac, colnorm, ntight, ndual):
    score = 1.0 * -candsfrac
    score += 0.0191 * math.log(ntight + 0.48)
    score += 0.0116 * math.log(colnorm + 0.25)
    score -= 0.01 * math.log(ndual + 0.1)
    roundup = candsfrac > 0.771
    return (score, roundup)

def myheurdiving_5(candsfrac, colnorm, ntight, ndual, nrivals):
    score = -candsfrac
    score += 0.0191 * math.log(ntight + 0.48)
    score += 0.0116 * math.log(colnorm + 0.25)
    score += 0.0189 * math.log(nrivals + 0.48)
    score -= 0.01 * math.log(ndual + 0.1)
    return (score, candsfrac > 0.771)

def myheurdiving_6(candsfrac, colnorm, ndual, nrivals):
    score = 1.0 * -candsfrac
    score += 0.0116 * math.log(colnorm + 0.25)
    score += 0.0189 * math.log(nrivals + 0.48)
    score -= 0.01 * math.log(ndual + 0.1)
    roundup = candsfrac > 0.771
    return (score, roundup)

def myheurdiving_7(candsfrac, colnorm, ntight, ndual, nrivals):
    score = 1.0 * -candsfrac
    score += 0.0191 * math.log(ntight + 0.48)
    score += 0.0116 * math.log(colnorm + 0.25)
    score += 0.0384 * math.log(nrivals + 0.48) / (ndual + 1)
    score -= 0.01 * math.log(ndual + 0.1)
    roundup = candsfrac > 0.771
    return (score, roundup)

def myheurdiving_8(candsfrac, nlocksup, colnorm, nactive, ntight, ndual, dualnorm, nrivals, rivalry):
    score = 1.0 * -candsfrac
    score += 0.0134 * math.log(ntight + 1.34)
    score += 0.0247 * math.log(colnorm + 0.282)
    score += 0.00436 * math.log(nrivals + 0.886)
    score -= 0.0118 * math.log(ndual + 0.0272)
    score -= 0.0729 * math.log(dualnorm + 0.099)
    score += 0.0493 * math.log(nactive + 0.59)
    score -= 0.000789 * math.log(nlocksup + 0.69)
    score += 0.01 * math.log(rivalry + 0.24)
    roundup = candsfrac > 0.917
    return (score, roundup)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
