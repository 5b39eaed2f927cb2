"""A fresh container for each errand, and no more at a time than there are workers."""

import asyncio
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from typing import Self

from engine.scoring.backends import open_backend, start_worker
from engine.tasks.base import Site
from sandbox.errand import RUNNER, run_errand


class Containers:
    """A context manager."""

    def __init__(self, site: Site, packages: Sequence[str]) -> None:
        self.backend, first = open_backend(site.sandbox, site.progress.note, packages, True)
        first.close()
        self._threads = ThreadPoolExecutor(site.workers)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(cancel_futures=True)

    async def run(
        self, files: Mapping[str, bytes], arguments: Sequence[str], seconds: float
    ) -> bytes:
        """Raises `Misconduct`."""
        given_up: Future[None] = Future()

        def in_fresh_container() -> bytes:
            with closing(start_worker(self.backend, RUNNER)) as worker:
                given_up.add_done_callback(lambda _: worker.kill())
                return run_errand(worker, files, arguments, seconds)

        try:
            return await asyncio.wrap_future(self._threads.submit(in_fresh_container))
        except asyncio.CancelledError:
            given_up.set_result(None)
            raise
