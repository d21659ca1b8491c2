"""Maps a function over forked processes, which die with their parent and never hang it."""

import multiprocessing
import os
import signal
import threading
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from morph.errors import MorphError


def map_forked[Result](
    work: Callable[[int], Result], count: int, workers: int
) -> Generator[Result]:
    """Yields `work(i)` for each i below `count`, as they finish. Close it to stop the workers.

    The standard pools share one result pipe, and wait for ever if a worker dies while writing.
    """
    context = multiprocessing.get_context("fork")
    processes: dict[Any, BaseProcess] = {}
    tasks = iter(range(count))
    try:
        for _ in range(min(workers, count)):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(work, theirs))
            with _interrupts_held():  # for ever in the child: Ctrl-C is the parent's to report
                process.start()
                processes[ours] = process
            theirs.close()
        busy = [pipe for pipe in processes if _assign(pipe, tasks)]
        while busy:
            pipe: Any = wait(busy)[0]
            try:
                result, error = pipe.recv()
            except EOFError, OSError:
                raise _death(processes[pipe]) from None
            if error:
                raise error
            if not _assign(pipe, tasks):
                busy.remove(pipe)
            yield result
    finally:
        for pipe, worker in processes.items():
            worker.kill()
            worker.join()
            pipe.close()


@contextmanager
def _interrupts_held() -> Iterator[None]:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _assign(pipe: Connection, tasks: Iterator[int]) -> bool:
    task = next(tasks, None)
    if task is not None:
        with suppress(ConnectionError):  # the next read reports the death
            pipe.send(task)
    return task is not None


def _death(process: BaseProcess) -> MorphError:
    process.join()
    code = process.exitcode or 0
    how = f"was killed by {signal.Signals(-code).name}" if code < 0 else f"left with status {code}"
    return MorphError(
        f"a worker {how}; run the command again to go on, with fewer --workers if memory ran out"
    )


def _serve(work: Callable[[int], object], pipe: Connection) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    while True:
        task = pipe.recv()
        try:
            pipe.send((work(task), None))
        except (MorphError, OSError) as error:
            pipe.send((None, MorphError(str(error))))
        except Exception:
            pipe.send((None, RuntimeError(f"a worker failed:\n{traceback.format_exc()}")))


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
