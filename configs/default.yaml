# Evolve a diving heuristic for SCIP, and a set of them. Override any key with --set, as in seed=1.
seed: 0

task:
  kind: diving
  instances: generate:cauctions # or a folder or glob of .lp and .mps files
  # optima: optima.solu         # optional: gaps are otherwise taken against SCIP's divers
  split: {train: 24, validation: 20, test: 20, tuning: 100} # at most; fewer files are shared out
  set_size: 8
  work_penalty: 0.04 # twice the work must close this share of the gap that SCIP leaves

llm:
  provider: offline # genetic programming: no key, no network, no cost, and not an LLM
  # For an LLM, put one of these in its place:
  # {provider: openai, model: gpt-6.2-sol}          reads OPENAI_API_KEY
  # {provider: anthropic, model: claude-sonnet-5-6} reads ANTHROPIC_API_KEY
  # {provider: compatible, model: NAME, base_url: "http://localhost:11434/v1"}
  # {provider: exchange}                            prompts and replies are files, for any chat

budget:
  candidates: 70 # ends after the second tuning and its relatives; each further cycle takes 49

sandbox:
  backend: auto # docker if it works, else process

# A chain is the way of one offspring. The offspring of a generation travel at the same time.
chains:
  textbook:
    nodes:
      write:
        role: given
        programs:
          - "def myheurdiving(candsfrac): return candsfrac, True"
          - "def myheurdiving(candsfrac): return -candsfrac + (candsfrac > 0.8), candsfrac > 0.8"
          - "def myheurdiving(candsfrac): return abs(candsfrac - 0.5), candsfrac > 0.5"
          - "def myheurdiving(candsfrac, knapfit): return candsfrac - 10 * knapfit, knapfit >= 0"
      score: evaluate
    edges: [start -> write -> score -> end]
  fresh:
    nodes: {write: generator, score: &race {step: evaluate, race: true}, fix: repair}
    edges: &write-and-score
      - start -> write -> score
      - {from: score, invalid: fix, valid: end}
      - fix -> score
  mutant:
    nodes: {write: mutation, score: *race, fix: repair}
    edges: *write-and-score
  child:
    nodes: {write: reflect, score: *race, fix: repair}
    edges: *write-and-score
  tuned:
    nodes: {take: champion, fit: {step: tune, samples: 16}}
    edges: [start -> take -> fit -> end]
  relative:
    nodes: {take: champion, vary: mutation, score: *race}
    edges: [start -> take -> vary -> score -> end]

nodes:
  seed: {chain: textbook, count: 4}
  tune: {chain: tuned, count: 1}
  branch: {chain: relative, count: 16}
  keep: &elitist {step: elitist, size: 8, distinct: true}
  explore: {chain: fresh, count: 12}
  mutate: {chain: mutant, count: 12}
  cross: {chain: child, count: 8}
  survive: *elitist

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: tune, else: end}
  - tune -> branch -> keep -> explore -> mutate -> cross -> survive
