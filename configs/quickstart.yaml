# Evolve a diving heuristic for SCIP. Override any key with --set, as in --set seed=1.
seed: 0

task:
  kind: diving
  instances: generate:cauctions # or a folder or glob of .lp and .mps files
  # optima: optima.solu         # optional: gaps are otherwise taken against SCIP's divers
  split: {train: 30, validation: 30, test: 60} # at most; fewer files are shared out alike
  features: paper

llm:
  provider: offline # genetic programming: no key, no network, no cost, and not an LLM
  # For an LLM, put one of these in its place:
  # {provider: openai, model: gpt-6.2-sol}          reads OPENAI_API_KEY
  # {provider: anthropic, model: claude-sonnet-5-6} reads ANTHROPIC_API_KEY
  # {provider: compatible, model: NAME, base_url: "http://localhost:11434/v1"}

budget:
  candidates: 130

sandbox:
  backend: auto # docker if it works, else process

# A chain is the way of one offspring. The offspring of a generation travel at the same time.
chains:
  fresh:
    nodes: {write: generator, score: evaluate, fix: repair}
    edges:
      - start -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score
  child:
    nodes:
      cross: {role: crossover, parents: 2}
      mutate: mutation
      score: {step: evaluate, race: true} # a clear loser stops after a few instances
      fix: {role: repair, tries: 1}
    edges:
      - start -> cross -> mutate -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score

nodes:
  seed: {chain: fresh, count: 10}
  breed: {chain: child, count: 10}
  survive: {step: elitist, size: 8, distinct: true}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
