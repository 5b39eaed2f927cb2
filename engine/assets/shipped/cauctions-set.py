# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:cauctions. Seed: 0. Provider: offline genetic
# programming, not an LLM.
# Test gap -1.99%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, nlocksup, obj, pscostdown, rootsolval, colnorm, slack, ndual, dualnorm, nrivals):
    score = 1.85 * candsfrac
    score += 0.0623 * math.log(abs(rootsolval) + 0.016)
    score -= 0.0763 * math.log(colnorm + 0.329)
    score += 0.238 * math.log(abs(obj) + 31.8)
    score -= 0.00346 * nlocksup / (pscostdown + 0.0404)
    score += 0.0682 * math.log(ndual + 0.35)
    score += 0.108 * math.log(slack + 0.016)
    score += 0.135 * math.log(dualnorm + 15)
    score += 0.0907 * math.log(nrivals + 0.98)
    roundup = True
    return (score, roundup)

def myheurdiving_2(candsfrac, nlocksup, obj, pscostdown, rootsolval, colnorm):
    score = 1.0 * candsfrac
    score += 0.0443 * math.log(abs(rootsolval) + 0.015)
    score -= 0.0621 * math.log(colnorm + 0.23)
    score += 0.234 * math.log(abs(obj) + 24)
    score -= 0.00493 * nlocksup / (pscostdown + 0.033)
    roundup = True
    return (score, roundup)

def myheurdiving_3(candsfrac, obj, pscostdown, colnorm, lastmove, ntight):
    score = 1.0 * candsfrac
    score -= 0.0621 * math.log(colnorm + 0.23)
    score += 0.234 * math.log(abs(obj) + 24)
    score += 0.123 * math.log(ntight + 0.36)
    score -= 0.0928 * abs(pscostdown - 0.49) / (abs(lastmove) + 0.0078)
    roundup = True
    return (score, roundup)

def myheurdiving_4(candsfrac, obj, rootsolval, colnorm, nactive, ntight):
    score = 1.0 * candsfrac
    score += 0.0443 * math.log(abs(rootsolval) + 0.015)
    score -= 0.0621 * math.log(colnorm + 0.23)
    score += 0.234 * math.log(abs(obj) + 24)
    score += 0.732 * math.log(ntight + 0.36) / (nactive + 1)
    roundup = True
    return (score, roundup)

def myheurdiving_5(candsfrac, nlocksup, obj, pscostdown, rootsolval, colnorm, slack, ndual, dualnorm, nrivals):
    score = 1.85 * candsfrac
    score += 0.0623 * math.log(abs(rootsolval) + 0.016)
    score -= 0.0763 * math.log(colnorm + 0.329)
    score += 0.238 * math.log(abs(obj) + 31.8)
    score -= 0.00346 * nlocksup / (pscostdown + 0.0404)
    score += 0.164 * math.log(ndual + 0.35)
    score += 0.108 * math.log(slack + 0.016)
    score += 0.135 * math.log(dualnorm + 15)
    score += 0.0907 * math.log(nrivals + 0.98)
    roundup = ndual < 6.5
    return (score, roundup)

def myheurdiving_6(candsfrac, obj, rootsolval, colnorm, ntight, nrivals):
    score = 1.0 * candsfrac
    score += 0.0141 * math.log(abs(rootsolval) + 0.015) * nrivals ** 0.5
    score -= 0.0621 * math.log(colnorm + 0.23)
    score += 0.234 * math.log(abs(obj) + 24)
    score -= 0.123 * math.log(ntight + 0.36)
    roundup = True
    return (score, roundup)

def myheurdiving_7(candsfrac, nlocksup, objnorm, pscostdown, rootsolval, colnorm, lastmove, slack, ndual, dualnorm, nrivals):
    score = 1.85 * candsfrac
    score += 0.0623 * math.log(abs(rootsolval) + 0.016)
    score -= 0.0763 * math.log(colnorm + 0.329)
    score -= 0.00346 * nlocksup / (pscostdown + 0.0404)
    score += 0.164 * math.log(ndual + 0.35)
    score += 0.108 * math.log(slack + 0.016)
    score += 0.135 * math.log(dualnorm + 15)
    score += 0.0907 * math.log(nrivals + 0.98)
    score -= 0.158 * objnorm ** 0.5 * abs(lastmove)
    roundup = True
    return (score, roundup)

def myheurdiving_8(candsfrac, obj, rootsolval, colnorm, ntight):
    score = -1.0 * candsfrac
    score += 0.0443 * math.log(abs(rootsolval) + 0.015)
    score -= 0.0621 * math.log(colnorm + 0.23)
    score += 0.234 * math.log(abs(obj) + 24)
    score += 0.123 * math.log(ntight + 0.36)
    roundup = True
    return (score, roundup)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
