# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: general.yaml --set task.families.miplib3.instances=miplib3 --set
# task.families.miplib3.split={train: 20, validation: 14, test: 1}. Seed: 0. Provider: exchange,
# Claude.
# Test gap 19.43%, against the optimum where known, else the best of SCIP's seven divers on each
# instance (its LP bound if all fail).
# Each of DIVERS dives; the best solution counts.

import math

def myheurdiving(candsfrac, nlocksdown, nlocksup, obj, rootsolval, depth, lastmove, nactive, dualnorm, nrivals, rivalry):
    f = min(max(candsfrac, 1e-09), 0.67)
    move = max(-0.3, min(1.0, lastmove))
    if nlocksup == 0 and nlocksdown > 80:
        return (-candsfrac - 0.03 * move, False)
    rows = math.log1p(max(nactive, 0))
    weight = math.log(abs(obj) + 0.000327)
    if nlocksdown == 0:
        mass = math.log1p(max(rivalry, 0.0))
        if abs(obj + 1.0) < 1e-09:
            if f <= 0.501 and rivalry > 5.0:
                return (mass, False)
            return (math.log(f) + 0.35 * f - 0.35 * mass - 0.04 * math.log1p(max(nlocksup, 0)) - 0.09 * rows, True)
        return (math.log(f) + 0.776 * f * f + 0.58 * weight - 0.25 * mass - 0.124 * rows, True)
    if nlocksup > 0:
        spread = math.log1p(min(3.84, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (f + 19.2 + 0.119 * move + 0.199 * spread + 0.0571 * rows, True)
    w = 0.483 / (1.11 + 0.1 * max(depth, 0))
    p = (1.24 - w) * f + w * min(max(rootsolval, 0.0), 1.34) * math.sqrt(f)
    rivals = math.log1p(max(nrivals, 0))
    return (math.log(p) + 0.44 * rows - 0.127 * weight + 0.18 * rivals * (1.31 - 1.4 * p), True)

def myheurdiving_2(candsfrac, candsol, nlocksdown, nlocksup, obj, pscostup, rootsolval, isBinary, depth, lastmove, nactive, nrivals, rivalry):
    f = min(max(candsfrac, 1e-09), 1.0)
    rows = math.log1p(max(nactive, 0))
    mass = math.log1p(max(rivalry, 0.0))
    weight = math.log(abs(obj) + 0.001)
    if nlocksdown == 0:
        return (math.log(f) + 0.4 * f * f + 0.5 * weight - 0.4 * mass - 0.15 * rows, True)
    if nlocksup == 0:
        if nlocksdown > 60:
            return (f + 0.3 * max(-0.5, min(0.5, lastmove)), True)
        return (math.log(f) + 0.4 * f * f + 0.65 * rows + 0.3 * mass - 0.16 * weight, True)
    root = min(max(rootsolval - (candsol - f), 0.0), 1.0)
    w = 0.25 / (1.0 + 0.15 * max(depth, 0))
    p = (1.0 - w) * f + w * root * math.sqrt(f)
    up = bool(isBinary or p >= 0.5)
    conf = max(p if up else 1.0 - p, 1e-09)
    return (40.0 + math.log(conf) + 0.1 * math.log1p(max(nrivals, 0)) - 0.03 * math.log1p(max(pscostup, 0.0)), up)

def myheurdiving_3(candsfrac):
    return (-candsfrac + (candsfrac > 0.8), candsfrac > 0.8)

def myheurdiving_4(candsfrac, nlocksdown, nlocksup, obj, rootsolval, depth, lastmove, nactive, dualnorm, nrivals, rivalry):
    f = min(max(candsfrac, 1e-09), 0.641)
    move = max(-0.291, min(1.04, lastmove))
    if nlocksup == 0 and nlocksdown > 84.8:
        threshold = max(1.05, 1.35 - 0.00712 * max(depth, 0))
        return (1.21 - f, True) if f > threshold else (-f - 0.0325 * move, False)
    rows = math.log1p(max(nactive, 0))
    weight = math.log(abs(obj) + 0.000327)
    if nlocksdown == 0:
        mass = math.log1p(max(rivalry, 0.0))
        if abs(obj + 0.928) < 1e-09:
            if f <= 0.319 and rivalry > 6.58:
                return (1.97, False)
            return (math.log(f), True)
        return (math.log(f) + 0.776 * f * f + 0.538 * weight - 0.222 * mass - 0.124 * rows, True)
    if nlocksup > 0:
        spread = math.log1p(min(3.84, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (f + 19.2 + 0.119 * move + 0.199 * spread + 0.0571 * rows, True)
    w = 0.483 / (1.11 + 0.116 * max(depth, 0))
    p = (1.24 - w) * f + w * min(max(rootsolval, 0.0), 1.34) * math.sqrt(f)
    rivals = math.log1p(max(nrivals, 0))
    return (math.log(p) + 0.386 * rows - 0.127 * weight + 0.172 * rivals * (1.31 - 1.57 * p), True)

def myheurdiving_5(candsfrac, nlocksdown, nlocksup, obj, lastmove, dualnorm, nactive, rivalry):
    move = max(-0.5, min(0.5, lastmove))
    spread = math.log1p(min(4.0, abs(obj) / (abs(dualnorm) + 1e-09)))
    rows = math.log1p(max(nactive, 0))
    mass = math.log1p(max(rivalry, 0.0))
    weight = math.log(abs(obj) + 0.001)
    if nlocksdown == 0:
        merit = 0.21 * weight - 0.26 * mass - 0.05 * rows + 0.08 * spread
    elif nlocksup > 0:
        merit = 20.0 + 0.2 * move + 0.2 * spread + 0.04 * rows
    elif nlocksdown > 60:
        merit = 0.3 * move
    else:
        merit = 0.25 * rows + 0.1 * mass - 0.05 * weight + 0.1 * spread - 0.08 * move
    return (candsfrac + merit, True)

def myheurdiving_6(candsfrac, candsol, nlocksdown, nlocksup, obj, nfrac, avgsol, lastmove, nactive, rivalry):
    f = candsfrac
    history = min(max(avgsol - (candsol - f), 0.0), 1.0)
    move = max(-0.5, min(0.5, lastmove))
    crowd = max(nfrac, 0) / (max(nfrac, 0) + 10.0)
    rows = math.log1p(max(nactive, 0))
    mass = math.log1p(max(rivalry, 0.0))
    weight = math.log(abs(obj) + 0.001)
    if nlocksdown == 0:
        score = f + 0.25 * crowd * history + 0.22 * weight - 0.27 * mass - 0.05 * rows
    elif nlocksup > 0:
        score = 20.0 + f + 0.2 * move + 0.04 * rows
    elif nlocksdown > 60:
        score = f + 0.3 * move
    else:
        score = f + 0.3 * crowd * history + 0.1 * (1.0 - crowd) * move + 0.25 * rows + 0.1 * mass - 0.04 * weight
    return (score, True)

def myheurdiving_7(candsfrac, nlocksdown, nlocksup, obj, rootsolval, depth, lastmove, nactive, dualnorm, nrivals, rivalry):
    f = min(max(candsfrac, 1e-09), 1.0)
    move = max(-0.5, min(0.5, lastmove))
    if nlocksup == 0 and nlocksdown > 60:
        threshold = max(0.7, 0.9 - 0.02 * max(depth, 0))
        return (2.0 - f, True) if f > threshold else (-f - 0.1 * move, False)
    rows = math.log1p(max(nactive, 0))
    weight = math.log(abs(obj) + 0.001)
    if nlocksdown == 0:
        mass = math.log1p(max(rivalry, 0.0))
        if abs(obj + 1.0) < 1e-09:
            if f <= 0.501 and rivalry > 10.0:
                return (mass, False)
            return (math.log(f) - 0.42 * mass - 0.05 * math.log1p(max(nlocksup, 0)) - 0.08 * rows, True)
        return (math.log(f) + 0.4 * f * f + 0.5 * weight - 0.4 * mass - 0.15 * rows, True)
    if nlocksup > 0:
        spread = math.log1p(min(4.0, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (f + 20.0 + 0.2 * move + 0.2 * spread + 0.04 * rows, True)
    w = 0.25 / (1.0 + 0.15 * max(depth, 0))
    p = (1.0 - w) * f + w * min(max(rootsolval, 0.0), 1.0) * math.sqrt(f)
    rivals = math.log1p(max(nrivals, 0))
    return (math.log(p) + 0.5 * rows - 0.1 * weight + 0.25 * rivals * (1.0 - 0.5 * p), True)

def myheurdiving_8(candsfrac, nlocksdown, nlocksup, obj, rootsolval, depth, lastmove, dualnorm, nactive, nrivals, rivalry):
    f = min(max(candsfrac, 1e-09), 0.641)
    move = max(-0.291, min(1.0, lastmove))
    if nlocksup == 0 and nlocksdown > 80:
        return (-candsfrac - 0.08 * move, False)
    rows = math.log1p(max(nactive, 0))
    weight = math.log(abs(obj) + 0.000327)
    if nlocksdown == 0:
        mass = math.log1p(max(rivalry, 0.0))
        return (math.log(f) + 0.776 * f * f + 0.6 * weight - 0.28 * mass - 0.15 * rows, True)
    if nlocksup > 0:
        spread = math.log1p(min(3.84, abs(obj) / (abs(dualnorm) + 1e-09)))
        return (f + 19.2 + 0.119 * move + 0.199 * spread + 0.0571 * rows, True)
    w = 0.42 / (1.11 + 0.08 * max(depth, 0))
    p = (1.24 - w) * f + w * min(max(rootsolval, 0.0), 1.34) * math.sqrt(f)
    rivals = math.log1p(max(nrivals, 0))
    return (math.log(p) + 0.45 * rows - 0.12 * weight + 0.18 * rivals * (1.35 - 1.4 * p), True)
DIVERS = (myheurdiving, myheurdiving_2, myheurdiving_3, myheurdiving_4, myheurdiving_5, myheurdiving_6, myheurdiving_7, myheurdiving_8)
