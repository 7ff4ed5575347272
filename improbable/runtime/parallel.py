"""Sharing work out: in even chunks, and among threads, as NumPy and Arrow work outside the interpreter lock."""

import multiprocessing
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import accumulate, groupby, islice


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def fill[Item](items: Iterable[Item], capacity: int, weigh: Callable[[Item], int]) -> Iterator[list[Item]]:
    """Runs of neighbours that weigh at most `capacity` together. A heavier item stands alone."""
    chunk: list[Item] = []
    load = 0
    for item in items:
        weight = weigh(item)
        if chunk and load + weight > capacity:
            yield chunk
            chunk, load = [], 0
        chunk.append(item)
        load += weight
    if chunk:
        yield chunk


def max_chunk_size(size: int) -> int:
    """Chunks may run over their size, so that uneven items leave no small remainders."""
    return size * 3 // 2


def balance[Item](items: list[Item], weights: list[int], size: int, workers: int) -> list[list[Item]]:
    """Runs of neighbours that weigh about `size` or less, and at most `max_chunk_size`. A heavier item stands alone.

    Where there are more chunks than workers, each worker gets the same number, so that they finish together.
    """
    ends = list(accumulate(weights))
    total = sum(weights)
    count = -(-total // size)
    count += -count % workers if count > workers else 0

    def share_of(place: int) -> int | None:
        """Which of `count` equal shares of the total the item's middle lies in."""
        return (ends[place] - weights[place] // 2) * count // (total + 1) if weights[place] <= size else None

    shares = (places for _, places in groupby(range(len(items)), share_of))
    chunks = (chunk for places in shares for chunk in fill(places, max_chunk_size(size), weights.__getitem__))
    return [items[chunk[0] : chunk[-1] + 1] for chunk in chunks]


def start_method() -> str:
    """Fork, in place of Linux's default. A fork server would import the libraries, and the user's script, again."""
    chosen = multiprocessing.get_start_method()
    return "fork" if chosen == "forkserver" else chosen


def die_with_parent() -> None:
    """In a child process: leave no orphan at work after the run is killed."""
    if parent := multiprocessing.parent_process():

        def watch() -> None:
            parent.join()
            os._exit(1)

        threading.Thread(target=watch, daemon=True).start()


def in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = 0
) -> Iterator[Result]:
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


def prefetched[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The same items. Another thread makes each one while the one before is in use."""
    with ThreadPoolExecutor(1) as pool:
        upcoming = pool.submit(list, islice(items, 1))
        while made := upcoming.result():
            upcoming = pool.submit(list, islice(items, 1))
            yield made.pop()
