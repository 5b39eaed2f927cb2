# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: general.yaml --set task.families.miplib3.instances=miplib3 --set
# task.families.miplib3.split={train: 20, validation: 14, test: 1}. Seed: 0. Provider: exchange,
# Claude.
# Test gap 18.22%, against the optimum where known, else the best of SCIP's seven divers on each
# instance (its LP bound if all fail).
# Weighted packing variables round up by log value and gain against the rival mass in their tight
# rows (rivalry), while unit-weight ones use smoothed value and few active rows. Covering variables
# round up by value, open rows and rivals, anchored to the root LP when sparse; facility columns
# follow their knapsack fit. Doubly locked variables round up first by value, momentum and dual
# spread.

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
