# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: general.yaml --set task.families.miplib3.instances=miplib3 --set
# task.families.miplib3.split={train: 20, validation: 14, test: 1}. Seed: 0. Provider: exchange,
# Claude.
# Test gap 21.74%, against the optimum where known, else the best of SCIP's seven divers on each
# instance (its LP bound if all fail).
# Terms are chosen by lock pattern: packing columns round up by convex confidence and gain per
# displaced rival, and sparse covering columns by a root-anchored value with open rows and rivals
# per cost. Dense covering columns use a sawtooth score that opens those above 0.8 and otherwise
# closes the weakest. Variables locked both ways go first and up, favouring rising values whose cost
# is spread over priced rows.

import math

def myheurdiving(candsfrac, nlocksdown, nlocksup, obj, pscostup, rootsolval, depth, lastmove, dualnorm, nactive, nrivals, rivalry):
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
