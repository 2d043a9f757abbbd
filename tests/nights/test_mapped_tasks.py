"""Airflow refuses to map a task over more than `max_map_length` values."""


def test_no_task_maps_over_more_than_airflow_allows(monkeypatch):
    """Each mapped task is given what the task before it returns, and must do every shard."""
    # Imported here, once AIRFLOW_HOME is a scratch folder.
    from airflow.sdk.definitions.mappedoperator import MappedOperator
    from shelfsort.dags import common, nightly, refit

    from shelfsort.stages.categories import cluster, methods, new_names
    from shelfsort.stages.categories import refit as refits
    from shelfsort.stages.feeds import find, ingest

    done, count = [], 2 * 1024 + 1
    planners = {
        find: ["find_feeds"],
        new_names: ["find_new_names", "match_names"],
        cluster: ["cut_graph"],
        refits: ["refit_names", "cut_graph"],
    }
    for module, names in planners.items():
        for name in names:
            monkeypatch.setattr(module, name, lambda *_: {"shards": count})
    workers = (ingest, "read_files"), (new_names, "encode"), (new_names, "place"), (methods, "vote")
    for module, name in workers:
        monkeypatch.setattr(module, name, lambda *_, shard: done.append(shard))
    params = dict.fromkeys(["paths", "retailer", "date", "currency", "fresh"])
    for module in (nightly, refit):
        monkeypatch.setattr(module, "get_current_context", lambda: {"params": params})
    for module in ("nightly", "refit", "methods"):
        monkeypatch.setattr(f"shelfsort.dags.{module}.current_run", lambda: None)

    dags = nightly.nightly(), refit.refit()
    mapped = [task for dag in dags for task in dag.tasks if isinstance(task, MappedOperator)]
    assert len(mapped) == 6
    for task in mapped:
        (planner,) = task.upstream_list
        tasks = planner.python_callable()
        assert len(tasks) == 1024
        for shards in tasks:
            task.python_callable(shards)
        assert sorted(done) == list(range(count))
        done.clear()
    assert common.by_task({"shards": 2}) == [[0], [1]]
