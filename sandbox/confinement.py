"""What a process can find out about its own confinement. Linux only."""

import os
import socket
from contextlib import suppress
from pathlib import Path

_CGROUP = Path("/sys/fs/cgroup")


def lapses(container_mb: int) -> list[str]:
    """The promises of the container that do not hold in this process."""
    lines = Path("/proc/self/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    memory = _limit("memory.max", "memory/memory.limit_in_bytes")
    broken = {
        "it runs as root": os.getuid() == 0,
        "it has capabilities": int(status["CapBnd"], 16) != 0,
        "it may gain privileges": status.get("NoNewPrivs", "").strip() != "1",
        "its files are writable": not os.statvfs("/").f_flag & os.ST_RDONLY,
        "it has a network": any(map(_is_up, socket.if_nameindex())),
        "its memory is not limited": memory is None or memory > container_mb << 20,
        "its processes are not limited": _limit("pids.max", "pids/pids.max") is None,
    }
    return [lapse for lapse, found in broken.items() if found]


def count_descendants(ancestor: int) -> int:
    parents = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):  # It has ended meanwhile, which would make a glob raise too.
            stat = Path("/proc", pid, "stat").read_bytes()
            parents[int(pid)] = int(stat.rpartition(b")")[2].split()[1])
    count, generation = 0, {ancestor}
    while generation := {child for child, parent in parents.items() if parent in generation}:
        count += len(generation)
    return count


def _is_up(interface: tuple[int, str]) -> bool:
    """Some kernels put idle tunnel devices into every namespace."""
    flags = Path("/sys/class/net", interface[1], "flags")
    return interface[1] != "lo" and (not flags.exists() or bool(int(flags.read_text(), 16) & 1))


def _limit(*names: str) -> int | None:
    """A cgroup's limit, by its name in version 2 and in version 1."""
    values = [(_CGROUP / name).read_text().strip() for name in names if (_CGROUP / name).exists()]
    return int(values[0]) if values and values[0].isdecimal() else None
