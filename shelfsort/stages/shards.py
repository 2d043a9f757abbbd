"""A stage's shards without Airflow. Much of a shard is Python, so a second process takes half."""

import gc
import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from threading import Thread

import psutil
from threadpoolctl import threadpool_info, threadpool_limits

from shelfsort.stages.run import Counts, Run
from shelfsort.store.database import Database

# Quicker shards would not repay a second process its start.
SLOW_SECONDS = 5
HELPER = [sys.executable, "-P", "-m", "shelfsort.stages.shards"]

log = logging.getLogger(__name__)


def take_shards(run: Run, work: Callable[..., Counts], count: int) -> None:
    """The first is taken alone, and so fetches and compiles whatever the others need."""
    if not count:
        return
    started, left = time.monotonic(), range(1, count)
    work(run, shard=0)
    if len(left) > 1 and time.monotonic() - started >= SLOW_SECONDS:
        threads = max((pool["num_threads"] for pool in threadpool_info()), default=1)
        if threads > 1 and psutil.virtual_memory().available > psutil.Process().memory_info().rss:
            left = _share(run, work, left, threads // 2)
    for shard in left:
        work(run, shard=shard)


def _share(run: Run, work: Callable[..., Counts], shards: range, threads: int) -> range:
    """Return the shards that may be undone. If one has a fault, this process then reports it."""
    ours, theirs = shards[::2], shards[1::2]
    # By a pipe, since any user can read a command line, and the address may hold a password.
    job = run.settings, run.database.url, run.run_id, work, theirs, gc.get_threshold()
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
    with subprocess.Popen(
        HELPER, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | limits
    ) as helper:
        assert helper.stdin
        helper.stdin.write(pickle.dumps(job))
        helper.stdin.flush()
        with threadpool_limits(threads):
            for shard in ours:
                work(run, shard=shard)
        if helper.wait() == 0:
            return range(0)
    log.warning("The second process failed, perhaps for lack of memory; this one takes its shards.")
    return theirs


def _help() -> None:
    settings, url, run_id, work, shards, threshold = pickle.load(sys.stdin.buffer)
    Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(*threshold)
    run = Run(settings, Database(url), run_id)
    for shard in shards:
        work(run, shard=shard)


def _end_with_parent() -> None:
    """The pipe closes when the first process fails or is killed."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _help()
