"""Doing many slow things at once. Unlike an executor's, these threads never hold up the app's exit."""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
_MOST_THREADS = 64


def start_all(jobs: Sequence[Callable[[], T]]) -> list[Future[T]]:
    futures: list[Future[T]] = [Future() for _job in jobs]
    waiting = deque(zip(jobs, futures, strict=True))

    def work() -> None:
        with contextlib.suppress(IndexError):
            while True:
                job, future = waiting.popleft()
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    for _thread in range(min(len(jobs), _MOST_THREADS)):
        threading.Thread(target=work, name="check", daemon=True).start()
    return futures


def start(job: Callable[[], T]) -> Future[T]:
    return start_all([job])[0]
