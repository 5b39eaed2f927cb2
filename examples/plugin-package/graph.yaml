# After `pip install .` in this folder, its plug-ins have names like the built-in ones.
task:
  instances: generate:cauctions
  split: {train: 8, validation: 8, test: 16}
budget: {candidates: 24}
sandbox: {backend: nice, options: {by: 5}}
# llm: {provider: command, options: {command: [ollama, run, NAME]}}

chains:
  fresh:
    nodes: {write: generator, score: brief}
    edges: [start -> write -> score -> end]
  child:
    nodes: {write: underdog, score: {step: brief, price: 0.001}}
    edges: [start -> write -> score -> end]

nodes:
  seed: {chain: fresh, count: 8}
  breed: {chain: child, count: 8}
  survive: {step: young, size: 4}

edges:
  - start -> seed -> survive
  - {from: survive, budget_left: breed, else: end}
  - breed -> survive
