"""Sharing work out: in even lots, and among threads, as NumPy and Arrow work outside the interpreter lock."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, groupby, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fill(items: Iterable[Item], capacity: int, weigh: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of neighbours that weigh at most `capacity` together. A heavier item stands alone."""
    lot: list[Item] = []
    load = 0
    for item in items:
        weight = weigh(item)
        if lot and load + weight > capacity:
            yield lot
            lot, load = [], 0
        lot.append(item)
        load += weight
    if lot:
        yield lot


def share_out(items: list[Item], weights: list[int], size: int, workers: int) -> list[list[Item]]:
    """Runs of neighbours that weigh about the same, on average at most `size`. A heavier item stands alone.

    Where there are more lots than workers, each worker gets the same number, so that they finish together.
    """
    total = sum(weights)
    count = -(-total // size)
    count += -count % workers if count > workers else 0
    numbers = [
        (end - weight // 2) * count // (total + 1) for end, weight in zip(accumulate(weights), weights, strict=True)
    ]
    for place in (place for place, weight in enumerate(weights) if weight > size):
        numbers[place] = ~place
    remaining = iter(items)
    return [list(islice(remaining, len(list(lot)))) for _, lot in groupby(numbers)]


def die_with_parent() -> None:
    """In a child process: leave no orphan at work after the run is killed."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()


def in_threads(function: Callable[[Item], Result], items: Iterable[Item], threads: int = 0) -> Iterator[Result]:
    """Like `map`, on all cores. It draws only a few items ahead, so that a stream stays a stream."""
    threads = threads or usable_cores()
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
