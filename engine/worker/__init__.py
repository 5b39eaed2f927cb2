"""The program inside the sandbox. It joins `sandbox` and `solver_adapters`, and loads no more.

worker                       answers the host on stdin and stdout
├── jail's parent            freshly started, with no environment
│   └── scorer               untrusted; one per dive
└── warm instance, ...       SCIP, paused at the root LP
    └── dive                 a fork, so that every dive starts from the same state
"""
