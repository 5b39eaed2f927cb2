# A diving scorer for SCIP, evolved by Fathom.
# LP settings: unscaled-steep
# Graph: default.yaml --set task.instances=generate:facilities --set task.split={train: 16,
# validation: 10, test: 4} --set budget.candidates=4 --set task.set_size=1. Seed: 0. Provider:
# offline genetic programming, not an LLM.
# Test gap -1.35%, against the best of SCIP's seven divers on each instance (its LP bound if all
# fail).
# A starting point from the graph file.

def myheurdiving(candsfrac, knapfit):
    return (candsfrac - 10 * knapfit, knapfit >= 0)
