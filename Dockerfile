# The worker: SCIP, and the jail for scorers. The engine builds this image on first use, passing
# the host's library versions so that a dive is the same in every backend.
# ENGINE_BASE_IMAGE may be any image with Python 3.11+, its venv module and libseccomp.
ARG ENGINE_BASE_IMAGE=python:3.11-slim
FROM ${ENGINE_BASE_IMAGE} AS worker

ARG REQUIREMENTS="pyscipopt numpy pyseccomp"
RUN python3 -m venv /opt/venv && /opt/venv/bin/pip install --no-cache-dir ${REQUIREMENTS}

WORKDIR /opt/fathom
COPY . .
RUN /opt/venv/bin/python -m compileall -q .

USER 65534:65534
ENTRYPOINT ["/opt/venv/bin/python", "-m", "engine.worker"]
