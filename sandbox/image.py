"""Build a Docker image when it is first needed, and again whenever its inputs change."""

import hashlib
import io
import json
import tarfile
from collections.abc import Callable, Mapping
from typing import Any

from docker.errors import BuildError

from sandbox.container import DOCKER_ERRORS
from sandbox.errors import SandboxError


def ensure_image(
    client: Any,
    stage: str,
    files: Mapping[str, bytes],
    arguments: Mapping[str, str],
    on_build: Callable[[str], None],
) -> str:
    """The tag of this stage of the `Dockerfile` among `files`. The tag is their hash."""
    context = _archive(files)
    digest = hashlib.sha256(context + json.dumps(arguments, sort_keys=True).encode())
    tag = f"fathom-{stage}:{digest.hexdigest()[:16]}"
    try:
        if not client.api.images(tag, quiet=True):
            on_build(tag)
            client.images.build(
                fileobj=io.BytesIO(context),
                custom_context=True,
                tag=tag,
                target=stage,
                buildargs=dict(arguments),
                rm=True,
                forcerm=True,
            )
    except BuildError as error:
        output = "".join(entry.get("stream", "") for entry in error.build_log)
        failures = [line for line in output.splitlines() if "ERROR" in line]
        raise SandboxError(
            " ".join(["the image cannot be built:", error.msg, *failures[-1:]])
        ) from error
    except DOCKER_ERRORS as error:
        raise SandboxError(f"the image cannot be built: {error}") from error
    return tag


def _archive(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, content in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
