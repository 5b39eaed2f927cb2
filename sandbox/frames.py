"""Messages between trusted processes: a JSON object and a block of bytes. Never pickle."""

import json
import struct
from collections.abc import Callable
from typing import Any

from sandbox.errors import SandboxError

MAX_HEADER_BYTES = 1 << 22
MAX_BODY_BYTES = 1 << 30
_SIZES = struct.Struct("<II")

Header = dict[str, Any]
Frame = tuple[Header, bytes]


def encode(header: Header, body: bytes = b"") -> bytes:
    text = json.dumps(header).encode()
    return _SIZES.pack(len(text), len(body)) + text + body


def decode(read: Callable[[int], bytes], most: int = MAX_BODY_BYTES) -> Frame:
    """`read(n)` gives up to n bytes, and none at the end. Raises `EOFError` there."""
    header_size, body_size = _SIZES.unpack(read_exactly(read, _SIZES.size))
    if header_size > MAX_HEADER_BYTES or body_size > most:
        raise SandboxError("the sandbox sent an oversized message")
    try:
        header = json.loads(read_exactly(read, header_size))
    except (ValueError, RecursionError):
        header = None
    if not isinstance(header, dict):
        raise SandboxError("the sandbox sent a garbled message")
    return header, read_exactly(read, body_size)


def read_exactly(read: Callable[[int], bytes], size: int) -> bytes:
    pieces = []
    while size:
        piece = read(min(size, 1 << 20))
        if not piece:
            raise EOFError
        pieces.append(piece)
        size -= len(piece)
    return b"".join(pieces)
