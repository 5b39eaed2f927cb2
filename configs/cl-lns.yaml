# CL-LNS: learn which variables a large neighbourhood search should free, and test the policy.
seed: 0

task:
  kind: lns
  instances: generate:mis # or a folder or glob of .lp and .mps files
  split: {train: 12, validation: 2, test: 3} # at most; fewer files are shared out

nodes:
  collect: {step: collect, seconds: 20} # for each instance
  train: {step: train, loss: dot, epochs: 4}
  evaluate: {step: evaluate, seconds: 20, against: [untrained, random]}

edges:
  - start -> collect -> train -> evaluate -> end
