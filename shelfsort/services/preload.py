"""Airflow forks tasks from a process that has imported this, so each is spared some seconds."""

import gc
from importlib import import_module

MODULES = ("numba", "sklearn.cluster", "clustering.auto.steps", "shelfsort.stages.coding.teaching")

for module in MODULES:
    import_module(module)
# Or each task would copy all of it, at its first search for garbage.
gc.freeze()
gc.set_threshold(50_000)
