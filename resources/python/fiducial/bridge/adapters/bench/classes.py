"""Finds an instrument's class by the name that the lab file gives."""

import difflib
import importlib
import inspect
import os
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import cast

from ...contract import InputError, Json
from ...failures import check_named_module, text_of

CLASS = re.compile(r"^class (\w+)\(", re.MULTILINE)


def find_class(name: str, drivers: ModuleType) -> type:
    """A bare name is one of `drivers`. A module of the user's own may lie beside the lab file."""
    sys.path.append(os.getcwd())
    module_name, _, class_name = name.rpartition(".")
    is_theirs = f"{module_name}.".startswith((".", f"{drivers.__name__}."))

    try:
        module = importlib.import_module(module_name or _modules_by_class(drivers)[class_name])
        found = getattr(module, class_name)
    except (KeyError, AttributeError, ModuleNotFoundError) as error:
        if isinstance(error, ModuleNotFoundError) and not _is_within(error.name, drivers):
            check_named_module(module_name, error)
            raise
        raise InputError(_describe_miss(name, drivers if is_theirs else None)) from None
    except Exception as error:
        raise InputError(f"{module_name} can't be imported: {text_of(error)}") from error

    if not isinstance(found, type):
        raise InputError(f"{name} is not a class.")
    return found


def build(kind: type, args: Json, kwargs: Json) -> object:
    """Arguments that don't fit are the lab file's fault. An instrument that is away is not."""
    positional, named = cast(Sequence[Json], args), cast(Mapping[str, Json], kwargs)
    try:
        inspect.signature(kind).bind(*positional, **named)
    except TypeError as error:
        raise InputError(f"args and kwargs don't fit {kind.__name__}: {error}.") from None
    return kind(*positional, **named)


def suggest(name: str, known: Iterable[str]) -> str:
    names = {each.lower(): each for each in known}
    near = difflib.get_close_matches(name.lower(), names, n=1)
    if near:
        return f'Did you mean "{names[near[0]]}"?'
    return f"Known here: {', '.join(list(names.values())[:30]) or 'none'}."


def _is_within(module: str | None, drivers: ModuleType) -> bool:
    return (module or "").startswith(f"{drivers.__name__}.")


def _describe_miss(name: str, drivers: ModuleType | None) -> str:
    known = _modules_by_class(drivers) if drivers else {}
    near = difflib.get_close_matches(name.rpartition(".")[2], known, n=1)
    advice = f" Did you mean {known[near[0]]}.{near[0]}?" if near else ""
    return f"There is no class {name}.{advice}"


def _modules_by_class(drivers: ModuleType) -> dict[str, str]:
    """Read from the source, since importing every driver would need every vendor's library."""
    root = Path(drivers.__path__[0])
    found: dict[str, str] = {}
    for file in sorted(root.rglob("*.py")):
        parts = file.relative_to(root).with_suffix("").parts
        module = ".".join((drivers.__name__, *parts)).removesuffix(".__init__")
        found |= dict.fromkeys(CLASS.findall(file.read_text("utf-8", "replace")), module)
    return found
