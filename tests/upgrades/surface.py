"""The public surface of the shelfsort that this process imports, as sentences.

An *offer* is something that users may rely on. A *demand* is something that they must give or obey.
Both are listed under their owner: a command, a setting, a view and so on.
"""

import inspect
import re
from collections import defaultdict
from importlib import import_module
from importlib.resources import files
from typing import get_type_hints

PARTS = ("commands", "settings", "views", "dags", "routes", "exports")
LIMITS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "pattern", "format")
JSON = str | int | float | list | dict | None
COLUMNS = """
    SELECT relname, attnum, attname, format_type(atttypid, atttypmod)
    FROM pg_attribute JOIN pg_class ON oid = attrelid
    WHERE relnamespace = 'pub'::regnamespace AND attnum > 0
"""
FUNCTIONS = """
    SELECT proname, pg_get_function_arguments(oid), pg_get_function_result(oid)
    FROM pg_proc WHERE pronamespace = 'pub'::regnamespace
"""


class Part:
    def __init__(self):
        self.offers, self.demands = defaultdict(list), defaultdict(list)

    def parameter(self, owner, name, is_required, default):
        self.offers[owner].append(f"takes {name}")
        if is_required:
            self.demands[owner].append(f"needs {name}")
        else:
            self.offers[owner].append(f"{name} defaults to {default!r}")

    def value(self, owner, schema):
        """What a JSON schema accepts."""
        for form in schema.get("anyOf", [schema]):
            kinds = form.get("type", [])
            accepted = [*([kinds] if isinstance(kinds, str) else kinds), *form.get("enum", [])]
            self.offers[owner] += [f"accepts {each}" for each in accepted]
            self.demands[owner] += [f"{key} {form[key]}" for key in LIMITS if key in form]


def describe(sql):
    parts = {name: Part() for name in PARTS}
    _commands(parts["commands"])
    _settings(parts["settings"])
    _views(parts["views"], sql)
    _dags(parts["dags"])
    _routes(parts["routes"])
    _exports(parts["exports"])
    return {name: vars(part) for name, part in parts.items()}


def broken_promises(old, new):
    """The offers that are gone, and the new demands of owners that were there before."""
    broken = []
    for owner, offers in old["offers"].items():
        kept, demands = new["offers"].get(owner, []), new["demands"].get(owner, [])
        broken += [f"{owner}: no longer {offer}" for offer in offers if offer not in kept]
        before = old["demands"].get(owner, [])
        broken += [f"{owner}: now {demand}" for demand in demands if demand not in before]
    return broken


def _commands(part):
    from pydantic import TypeAdapter
    from typer.main import get_command

    from shelfsort.cli import app

    def walk(owner, command):
        part.offers[owner].append("exists")
        hints = get_type_hints(inspect.unwrap(command.callback)) if command.params else {}
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            names = [*each.opts, *each.secondary_opts]
            for name in [f"argument {arguments.index(each) + 1}"] if each in arguments else names:
                part.parameter(owner, name, each.required, each.default)
                part.value(f"{owner} {name}", TypeAdapter(hints[each.name]).json_schema())
        for name, child in getattr(command, "commands", {}).items():
            walk(f"{owner} {name}", child)

    walk("shelfsort", get_command(app))


def _settings(part):
    from shelfsort.settings import Settings

    whole = Settings.model_json_schema()

    def walk(owner, schema):
        if "$ref" in schema:
            schema = whole["$defs"][schema["$ref"].rpartition("/")[2]]
        part.value(owner, schema)
        for name, field in schema.get("properties", {}).items():
            # A table's default is that of its fields, and changes when it gains one.
            default = "a table" if "$ref" in field else field.get("default")
            part.parameter(owner, name, name in schema.get("required", []), default)
            walk(f"{owner}.{name}", field)
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                walk(f"{owner}.*", schema[key])

    walk("settings", whole)
    for key in ("env_prefix", "env_nested_delimiter"):
        part.offers["settings"].append(f"has the {key} {Settings.model_config[key]}")


def _views(part, sql):
    for view, position, column, kind in sql(COLUMNS):
        part.offers[f"pub.{view}"].append(f"has {column} {kind} as column {position}")
    for function, arguments, result in sql(FUNCTIONS):
        part.offers[f"pub.{function}({arguments})"].append(f"returns {result}")


def _dags(part):
    from airflow.dag_processing.dagbag import DagBag

    bag = DagBag(str(files("shelfsort.dags")))
    assert not bag.import_errors, bag.import_errors
    for dag_id, dag in bag.dags.items():
        part.offers[dag_id].append("exists")
        for name in dag.params:
            param = dag.params.get_param(name)
            part.parameter(dag_id, name, not isinstance(param.value, JSON), param.value)
            part.value(f"{dag_id}.{name}", param.schema)


def _routes(part):
    from shelfsort.settings import load_settings
    from shelfsort.web.app import create_app
    from shelfsort.web.host import Host

    for path, methods in create_app(Host(load_settings, lambda: None)).openapi()["paths"].items():
        for method, route in methods.items():
            # The name of a path's variable is no part of the address.
            owner = f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"
            part.offers[owner].append("exists")
            for each in route.get("parameters", []):
                if each["in"] == "query":
                    default = each["schema"].get("default")
                    part.parameter(owner, each["name"], each["required"], default)


def _exports(part):
    def signature(owner, function):
        part.offers[owner].append("exists")
        for position, each in enumerate(inspect.signature(function).parameters.values()):
            if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                part.offers[owner].append(f"takes {each.kind.description} arguments")
                continue
            part.parameter(owner, each.name, each.default is each.empty, each.default)
            if each.kind != each.KEYWORD_ONLY:
                part.offers[owner].append(f"takes {each.name} in position {position}")

    for package in ("clustering.mac", "clustering.a2snmf", "clustering.auto"):
        module = import_module(package)
        for name in module.__all__:
            signature(f"{package}.{name}", export := getattr(module, name))
            for method, function in inspect.getmembers(export, inspect.isfunction):
                if not method.startswith(("_", "set_")):
                    signature(f"{package}.{name}.{method}", function)
