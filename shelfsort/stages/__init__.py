"""One function per task: load, compute, save, return counts. DAGs and the CLI call the same ones.

Every stage can be run again with the same result, so a retry is always safe.
"""
