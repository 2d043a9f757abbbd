"""What the benchmarks share: the data sets, the scores and the table printer."""

import hashlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("BENCHMARK_DATA", ROOT.parent / "shared" / "data"))
CACHE = ROOT / ".cache" / "benchmarks"


def load(name: str) -> pd.DataFrame:
    """A data set such as `names/amazon`, every column as text."""
    return pd.read_csv(DATA / f"{name}.csv.gz", dtype=str, keep_default_na=False)


def scores(truth: Any, found: Any) -> dict[str, float]:
    table = contingency_matrix(truth, found)
    return {
        "accuracy": table[linear_sum_assignment(-table)].sum() / table.sum(),
        "purity": table.max(axis=0).sum() / table.sum(),
        "NMI": normalized_mutual_info_score(truth, found),
        "ARI": adjusted_rand_score(truth, found),
    }


def cached_vectors(encoder: Any, texts: Sequence[str]) -> np.ndarray:
    """Encode once per encoder and corpus. Timed runs must not use this."""
    key = hashlib.sha256("\n".join([encoder.version, *texts]).encode()).hexdigest()
    path = CACHE / f"vectors-{key[:20]}.npy"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        # Another benchmark may want the same vectors meanwhile.
        np.save(draft := path.with_suffix(f".{os.getpid()}.npy"), encoder.encode(texts))
        draft.replace(path)
    return np.load(path)


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n## {title}\n\n{table.to_string(float_format='{:.3f}'.format)}", flush=True)


def run_parts(parts: Sequence[Callable[[], None]], chosen: Sequence[str]) -> None:
    """Run the parts of a benchmark that are named, or all. "-speed" leaves that part out."""
    known = {part.__name__: part for part in parts}
    if unknown := {name.removeprefix("-") for name in chosen} - known.keys():
        sys.exit(f"There is no part {min(unknown)!r}; choose from {', '.join(known)}.")
    for name in [name for name in chosen if name in known] or known:
        if f"-{name}" not in chosen:
            known[name]()


def peak_gigabytes() -> float:
    """Of this process. `getrusage` would carry over its parent's peak."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def timed(job: Callable[..., Any], *arguments: Any, **keywords: Any) -> tuple[Any, float]:
    """The job's result, and its wall time in seconds."""
    started = time.perf_counter()
    return job(*arguments, **keywords), time.perf_counter() - started


def run_process(command: Sequence[str | Path], home: Path, **settings: str) -> dict[str, float]:
    """Time and memory of a whole process, whose shelfsort home is `home`."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("SHELFSORT_")}
    environment |= {"SHELFSORT_HOME": str(home), **settings}
    started = time.perf_counter()
    process = subprocess.Popen(command, env=environment)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return {
        "seconds": time.perf_counter() - started,
        "CPU seconds": usage.ru_utime + usage.ru_stime,
        "peak MB": usage.ru_maxrss / 1024,
    }
