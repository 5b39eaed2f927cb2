# The engine builds each stage on first use.
# ENGINE_BASE_IMAGE may be any image with Python 3.11+, its venv module and libseccomp.
ARG ENGINE_BASE_IMAGE=python:3.11-slim

# SCIP, and the jail for scorers. The engine passes the host's library versions, so that a dive is
# the same in every backend.
FROM ${ENGINE_BASE_IMAGE} AS worker

ARG REQUIREMENTS="pyscipopt numpy pyseccomp"
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir ${REQUIREMENTS}

WORKDIR /opt/fathom
COPY . .
RUN /opt/venv/bin/python -m compileall -q .

USER 65534:65534
ENTRYPOINT ["/opt/venv/bin/python", "-m"]
CMD ["engine.worker"]

# With the further packages that a task needs.
FROM worker AS extended

ARG PACKAGES
USER root
RUN set -f; [ -z "${PACKAGES}" ] || /opt/venv/bin/pip install --no-cache-dir ${PACKAGES}
USER 65534:65534

# Trains an LNS policy. Torch brings its own CUDA libraries, and uses the CPU if it sees no GPU.
FROM ${ENGINE_BASE_IMAGE} AS training

RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir \
    torch==2.15.0 "torch-geometric>=2.8,<3" "numpy>=2,<3" "scipy>=1.14,<2" "safetensors>=0.6,<1"

WORKDIR /opt/fathom
COPY lns_model lns_model

# It runs as the host's user, who has no name or home here.
ENV HOME=/tmp USER=fathom
USER 65534:65534
ENTRYPOINT ["/opt/venv/bin/python", "-m", "lns_model"]
