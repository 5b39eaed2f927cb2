# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: general.yaml --set task.families.miplib3.instances=miplib3 --set
# task.families.miplib3.split={train: 20, validation: 14, test: 1}. Seed: 0. Provider: exchange,
# Claude.
# Test gap 5.86%, against the optimum where known, else the best of SCIP's seven divers on each
# instance (its LP bound if all fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, nlocksdown, nlocksup, obj, pscostup, isBinary, rootsolval, depth, nactive, avgsol, knapfit, lastmove, dualnorm, nrivals, rivalry):
    f = max(candsfrac, 1e-09)
    h = min(1.0, max(0.0, avgsol)) if isBinary else f
    rows = math.log1p(max(nactive, 0))
    cost = math.log1p(abs(obj))
    if nlocksdown == 0:
        if abs(obj + 1.0) < 1e-09:
            return (0.75 * f + 0.25 * h + 0.11 * cost - 0.1 * rows, True)
        return (math.log(f) + 0.4 * f * f + 0.5 * cost - 0.4 * math.log1p(max(rivalry, 0.0)) - 0.15 * rows, True)
    rivals = math.log1p(max(nrivals, 0))
    if nlocksup > 0:
        move = max(-0.5, min(0.5, lastmove))
        spread = math.log1p(min(4.0, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (40.0 + f + 0.2 * move + 0.2 * spread + 0.04 * rows + 0.02 * rivals - 0.01 * math.log1p(max(pscostup, 0.0)), True)
    c = 0.7 * f + 0.3 * h
    if nlocksdown > 20 and (knapfit != 0 or obj > 500):
        if knapfit == 0:
            return (1.0 + c, True)
        up = knapfit > 0
        return (5.0 * abs(knapfit) + (c if up else 1.0 - c), up)
    d = max(depth, 0)
    if nlocksdown > 60:
        q = abs(pscostup)
        return (c + (0.15 + 0.15 / (1.0 + 0.1 * d)) * rows + 0.05 * rivals - 0.04 * cost - 0.01 * q / (1.0 + q), True)
    w = 0.25 / (1.0 + 0.15 * d)
    p = (1.0 - w) * f + w * min(max(rootsolval, 0.0), 1.0) * math.sqrt(f)
    return (math.log(p) + 0.5 * rows - 0.1 * math.log(abs(obj) + 0.001) + 0.25 * rivals * (1.0 - 0.5 * p), True)

def myheurdiving_2(mayrounddown, mayroundup, candsfrac, nNonz, obj, pscostup, depth, avgsol, candsol, nactive, rivalry, knapfit):
    f = candsfrac
    if not (mayrounddown or mayroundup) or (knapfit != 0 and nNonz <= 30):
        return (f - 10.0 * knapfit, knapfit >= 0)
    conf = 0.7 * f + 0.3 * min(1.0, max(0.0, avgsol - math.floor(candsol)))
    up = True
    cost = math.log(1.0 + abs(obj))
    rows = math.log(1.0 + nactive)
    if mayrounddown:
        score = conf + 0.1 * cost - 0.06 * math.log(1.0 + max(rivalry, 0.0)) - 0.07 * rows
    elif knapfit != 0:
        up = knapfit > 0
        score = 4.0 * abs(knapfit) + (conf if up else 1.0 - conf)
    elif nNonz <= 10:
        return (f, True)
    else:
        w = 0.15 + 0.15 / (1.0 + 0.1 * depth)
        if nNonz > 60 and obj < 500:
            w *= 0.6
        score = conf + w * rows - 0.03 * cost
    p = abs(pscostup)
    return (score - 0.01 * p / (1.0 + p), up)

def myheurdiving_3(mayrounddown, mayroundup, candsfrac, obj, nlocksup, nlocksdown, isBinary, rootredcost, nactive, rivalry, knapfit, avgsol):
    f = candsfrac
    rc = rootredcost / (abs(obj) + abs(rootredcost) + 1e-09)
    if mayrounddown and (not mayroundup):
        if abs(obj + 1.0) < 1e-09:
            return (f + 0.2 * avgsol + 0.3 * rivalry / (1.0 + nlocksup) - 0.02 * nactive, True)
        return (f + 0.3 * avgsol + 0.12 * math.log(1.0 + abs(obj)) - 0.4 * rc - 0.03 * math.log(1.0 + nlocksup), True)
    if mayroundup and nlocksup == 0:
        if knapfit != 0 and nlocksdown > 20:
            v = f - 0.5 + 3.0 * knapfit
            if v < -0.3:
                return (-0.4 * v, False)
            return (0.5 + v - 0.5 * rc, True)
        return (f + 0.25 * avgsol + 0.2 * math.log((1.0 + nactive) / (1.0 + abs(obj)) ** 0.6) - 0.2 * rc, True)
    v = f + 0.25 * knapfit - 0.1 * rc
    up = v > 0.35
    s = v if up else 0.5 * (1.0 - v)
    return (s + (2.0 if isBinary else 0.0) + 0.05 * math.log(1.0 + nlocksup), up)

def myheurdiving_4(candsfrac, candsol, nlocksdown, nlocksup, obj, pscostup, avgsol, nactive, rivalry, nrivals, knapfit, lastmove, dualnorm):
    f = max(candsfrac, 1e-09)
    hist = min(1.01, max(0.0, avgsol - math.floor(candsol)))
    conf = 0.297 * f + 0.417 * hist
    rows = math.log1p(max(nactive, 0))
    rivals = math.log1p(max(nrivals, 0))
    weight = math.log(abs(obj) + 0.000965)
    p = abs(pscostup)
    if nlocksdown == 0:
        mass = math.log1p(max(rivalry, 0.0))
        return (math.log(f) + 0.171 * f * f + 0.238 * weight - 0.126 * mass - 0.16 * rows, True)
    if nlocksup > 0:
        move = max(-0.688, min(0.458, lastmove))
        spread = math.log1p(min(3.08, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (50.7 + f + 0.134 * move + 0.285 * spread + 0.0682 * rows + 0.0159 * rivals - 0.00653 * math.log1p(p), True)
    if nlocksdown > 18.9 and knapfit != 0:
        up = knapfit + 0.02 * (conf - 0.35) > 0
        fit = knapfit if up else -knapfit
        return (6.35 * fit + (conf if up else 0.685 - conf) - 0.00595 * p / (0.784 + p), up)
    v = 1.07 * f + 0.123 * hist
    return (9.5 + math.log(v) + 0.852 * rows - 0.0877 * weight + 0.242 * rivals * (0.897 - 0.809 * v), knapfit + 0.3 * f > -0.05)

def myheurdiving_5(mayrounddown, mayroundup, candsfrac, obj, isBinary, rootredcost, nactive, avgsol, knapfit):
    v = 0.75 * candsfrac + 0.25 * avgsol if isBinary else candsfrac
    c = v + 2.5 * knapfit
    tie = -0.03 * rootredcost / (1.0 + abs(obj) + abs(rootredcost))
    if mayroundup and knapfit < 0 and (c < 0.25):
        return (0.6 - c + tie, False)
    if mayrounddown:
        c += 0.09 * math.log((1.0 + abs(obj)) / (1.0 + nactive))
    elif mayroundup:
        c += 0.1 * math.log((1.0 + nactive) / (1.0 + abs(obj))) + 0.25
    return (c + tie, True)

def myheurdiving_6(candsfrac):
    return (candsfrac, True)

def myheurdiving_7(candsfrac, nlocksdown, nlocksup, obj, pscostup, rootsolval, depth, lastmove, dualnorm, nactive, nrivals, rivalry):
    f = min(max(candsfrac, 1e-09), 1.0)
    move = max(-0.5, min(0.5, lastmove))
    rows = math.log1p(max(nactive, 0))
    rivals = math.log1p(max(nrivals, 0))
    weight = math.log(abs(obj) + 0.001)
    if nlocksdown == 0:
        mass = math.log1p(max(rivalry, 0.0))
        return (math.log(f) + 0.4 * f * f + 0.5 * weight - 0.4 * mass - 0.15 * rows, True)
    if nlocksup > 0:
        spread = math.log1p(min(4.0, abs(obj) / (abs(dualnorm) + 1e-09)))
        loss = math.log1p(max(pscostup, 0.0))
        return (40.0 + f + 0.2 * move + 0.2 * spread + 0.04 * rows + 0.02 * rivals - 0.01 * loss, True)
    if nlocksdown > 60:
        return (1.0 - f, True) if f > 0.8 else (-f, False)
    w = 0.25 / (1.0 + 0.15 * max(depth, 0))
    p = (1.0 - w) * f + w * min(max(rootsolval, 0.0), 1.0) * math.sqrt(f)
    return (math.log(p) + 0.5 * rows - 0.1 * weight + 0.25 * rivals * (1.0 - 0.5 * p), True)

def myheurdiving_8(candsfrac, candsol, nlocksdown, nlocksup, obj, pscostup, avgsol, nactive, rivalry, nrivals, knapfit, lastmove, dualnorm):
    f = max(candsfrac, 1e-09)
    hist = min(1.0, max(0.0, avgsol - math.floor(candsol)))
    conf = 0.297 * f + 0.417 * hist
    rows = math.log1p(max(nactive, 0))
    rivals = math.log1p(max(nrivals, 0))
    weight = math.log(abs(obj) + 0.001)
    p = abs(pscostup)
    if nlocksdown == 0:
        if abs(obj + 1.0) < 1e-09:
            return (0.75 * f + 0.25 * hist - 0.1 * rows, True)
        mass = math.log1p(max(rivalry, 0.0))
        return (math.log(f) + 0.25 * f * f + 0.33 * weight - 0.22 * mass - 0.16 * rows, True)
    if nlocksup > 0:
        move = max(-0.688, min(0.458, lastmove))
        spread = math.log1p(min(3.08, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (50.7 + f + 0.134 * move + 0.285 * spread + 0.0682 * rows + 0.0159 * rivals - 0.00653 * math.log1p(p), True)
    if nlocksdown > 19 and knapfit != 0:
        up = knapfit > 0
        return (6.35 * abs(knapfit) + (conf if up else 0.685 - conf) - 0.006 * p / (0.784 + p), up)
    v = f + 0.16 * hist
    return (9.5 + math.log(v) + 0.78 * rows - 0.1 * weight + 0.26 * rivals * (0.95 - 0.7 * v), True)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
