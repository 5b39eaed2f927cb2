"""The program inside the sandbox. It joins `sandbox` and `solver_adapters`, and loads no more.

worker                       answers the host on stdin and stdout
├── jail's parent            freshly started, with no environment
│   └── scorer               untrusted; one per trial
└── warm instance, ...       SCIP, paused where the scorer is first needed
    └── trial                a fork, so that every trial starts from the same state
"""
