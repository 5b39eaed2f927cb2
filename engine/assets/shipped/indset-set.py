# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:indset. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -6.26%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, nlocksup, pscostup, rootsolval, ntight, rivalry):
    score = 1.0 * abs(candsfrac - 0.283)
    score -= 0.00237 * math.log(nlocksup + 0.69)
    score += 0.0164 * math.log(abs(rootsolval) + 0.049)
    score -= 0.00139 * math.log(rivalry + 0.24)
    score -= 0.0148 * pscostup * ntight
    roundup = candsfrac > 0.421
    return (score, roundup)

def myheurdiving_2(candsol, ndual, dualnorm, rivalry):
    score = -2.76 * ndual / (rivalry + 0.24)
    score -= 2.97 * (1 - candsol) / (dualnorm + 0.099)
    roundup = False
    return (score, roundup)

def myheurdiving_3(candsfrac, nlocksup, rootsolval, colnorm, avgsol, nactive, ntight, slack, nrivals):
    score = 0.701 * abs(candsfrac - 0.797)
    score -= 0.00244 * math.log(nlocksup + 0.394)
    score += 0.0243 * math.log(abs(rootsolval) + 0.0617)
    score -= 0.145 * abs(rootsolval - 0.398) / (slack + 0.0119)
    score -= 0.0809 * nactive ** 0.5
    score -= 0.294 * math.log(colnorm + 0.25)
    score += 0.213 * math.log(nrivals + 0.48)
    score -= 0.112 * math.log(ntight + 0.48)
    score += 2.09 * math.log(abs(avgsol) + 0.05)
    roundup = candsfrac > 0.358
    return (score, roundup)

def myheurdiving_4(candsfrac, nlocksup, rootsolval, nNonz, avgsol):
    score = 1.0 * abs(candsfrac - 0.283)
    score -= 0.00562 * math.log(nNonz + 0.69)
    score -= 0.00478 * math.log(nlocksup + 0.69) * abs(avgsol)
    score += 0.0164 * math.log(abs(rootsolval) + 0.049)
    score -= 0.00582 * nlocksup / (abs(rootsolval) + 0.049)
    roundup = candsfrac > 0.421
    return (score, roundup)

def myheurdiving_5(candsfrac, nlocksup, rootsolval, nNonz, avgsol, rivalry):
    score = 1.0 * abs(candsfrac - 0.283)
    score -= 0.00562 * math.log(nNonz + 0.69)
    score -= 0.00478 * math.log(nlocksup + 0.69) * abs(avgsol)
    score += 0.0164 * math.log(abs(rootsolval) + 0.049)
    score -= 0.00139 * math.log(rivalry + 0.24)
    roundup = candsfrac > 0.421
    return (score, roundup)

def myheurdiving_6(candsfrac, nlocksup, rootsolval, nactive, slack):
    score = 1.0 * abs(candsfrac - 0.283)
    score -= 0.00237 * math.log(nlocksup + 0.69)
    score += 0.0164 * math.log(abs(rootsolval) + 0.049)
    score -= 0.154 * abs(rootsolval - 0.5) / (slack + 0.013)
    score -= 0.137 * nactive ** 0.5
    roundup = candsfrac > 0.421
    return (score, roundup)

def myheurdiving_7(candsfrac, nlocksup, rootsolval, nNonz, ntight, rivalry):
    score = 1.0 * abs(candsfrac - 0.283)
    score -= 0.00319 * math.log(nNonz + 0.69) * math.log1p(ntight)
    score -= 0.00237 * math.log(nlocksup + 0.69)
    score += 0.0164 * math.log(abs(rootsolval) + 0.049)
    score -= 0.00139 * math.log(rivalry + 0.24)
    roundup = candsfrac > 0.421
    return (score, roundup)

def myheurdiving_8(candsfrac, nlocksup, rootsolval, colnorm, avgsol, nactive, ntight, slack, nrivals):
    score = 0.701 * abs(candsfrac - 0.797)
    score -= 0.00244 * math.log(nlocksup + 0.394)
    score += 0.0243 * math.log(abs(rootsolval) + 0.0617)
    score -= 0.145 * abs(rootsolval - 0.398) / (slack + 0.0119)
    score -= 0.0809 * nactive ** 0.5
    score -= 0.615 * math.log(colnorm + 0.25)
    score += 0.213 * math.log(nrivals + 0.48)
    score -= 0.111 * math.log(ntight + 0.48)
    score += 2.09 * math.log(abs(avgsol) + 0.05)
    roundup = candsfrac > 0.358
    return (score, roundup)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
