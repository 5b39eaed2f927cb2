import pytest

from engine.scoring.backends import base_image
from sandbox import confinement
from sandbox.errors import SandboxError
from sandbox.image import ensure_image


def files(content, command=""):
    dockerfile = f"FROM {base_image()} AS test\nCOPY code.py /\n{command}"
    return {"Dockerfile": dockerfile.encode(), "code.py": content}


def test_an_image_is_built_once_and_again_when_its_code_changes(docker_client):
    built = []
    try:
        tags = [
            ensure_image(docker_client, "test", files(content), {}, built.append)
            for content in (b"one", b"one", b"two")
        ]
        assert tags[0] == tags[1] != tags[2]
        assert built == [tags[0], tags[2]]
    finally:
        for tag in built:
            docker_client.images.remove(tag)


def test_a_failed_build_is_a_sandbox_error(docker_client):
    with pytest.raises(SandboxError, match="cannot be built"):
        ensure_image(docker_client, "test", files(b"", "NONSENSE"), {}, print)


def test_the_check_from_inside_notices_a_limit_that_is_not_in_force():
    assert "its memory is not limited" in confinement.lapses(container_mb=1)
