"""Great Expectations, imported only when there is a feed to check."""

import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

# Over a third of its import time goes on these, for expectations and charts that we never use.
_UNUSED = ("altair", "scipy.stats")


class _StandIn(ModuleType):
    """Imports the real module on first use. An `import` would set off importlib's LazyLoader."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        _withdraw(self)
        return getattr(import_module(self.__name__), name)


def _withdraw(stand_in: _StandIn) -> None:
    if sys.modules.get(stand_in.__name__) is stand_in:
        del sys.modules[stand_in.__name__]


@cache
def great_expectations() -> ModuleType:
    stand_ins = [_StandIn(name) for name in _UNUSED]
    try:
        for each in stand_ins:
            sys.modules.setdefault(each.__name__, each)
        return import_module("great_expectations")
    finally:
        for each in stand_ins:
            _withdraw(each)


@cache
def table_batches() -> Any:
    """A batch definition for DataFrames, in a context that writes nothing and calls nobody."""
    gx = great_expectations()
    types = gx.data_context.types.base
    context = gx.get_context(
        mode="ephemeral",
        project_config=types.DataContextConfig(
            store_backend_defaults=types.InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            progress_bars=types.ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        ),
    )
    asset = context.data_sources.add_pandas("feeds").add_dataframe_asset("rows")
    return asset.add_batch_definition_whole_dataframe("all")
