"""Runs the user's module, as the start of a Bluesky session would."""

import importlib
import importlib.util
import sys
import sysconfig
import traceback
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType

from ...contract import InputError
from ...failures import check_named_module, text_of
from .loop import event_loop

#: How long a device that doesn't answer may hold up the others.
CONNECT_S = 2.0


def load_module(source: str) -> ModuleType:
    """`source` is an absolute path, or a name. A name may be of a module beside the lab file."""
    sys.meta_path.insert(0, _AwaitOphydAsync())
    is_path = Path(source).is_absolute()
    if is_path and not Path(source).exists():
        raise InputError(f"There is no file {source}.")
    if is_path and Path(source).is_dir() and not Path(source, "__init__.py").exists():
        raise InputError(
            f"{source} is a folder. Name the file that defines or imports the devices."
        )

    try:
        return _run_file(Path(source)) if is_path else _import(source)
    except (Exception, SystemExit) as error:
        if not source.startswith(("ophyd.", "ophyd_async.")):
            check_named_module(source, error)
        raise InputError(_located(error, source)) from error


def _import(name: str) -> ModuleType:
    sys.path.append(str(Path.cwd()))
    return importlib.import_module(name)


def _run_file(path: Path) -> ModuleType:
    """A file within a package is imported as part of it, so that its relative imports work."""
    file = path / "__init__.py" if path.is_dir() else path
    packages: list[str] = []
    root = file.parent
    while (root / "__init__.py").exists():
        packages.insert(0, root.name)
        root = root.parent
    sys.path[:0] = [str(root)]
    sys.path.append(str(file.parent))

    if packages:
        own = [] if file.stem == "__init__" else [file.stem]
        return importlib.import_module(".".join(packages + own))

    name = f"_{file.stem}" if file.stem in sys.modules else file.stem
    loader = SourceFileLoader(name, str(file))
    module = importlib.util.module_from_spec(ModuleSpec(name, loader, origin=str(file)))
    module.__file__ = str(file)
    sys.modules[name] = module
    loader.exec_module(module)
    return module


def _located(error: BaseException, source: str) -> str:
    """Names the last line of the user's own code, rather than one deep in a library."""
    if isinstance(error, SyntaxError) and error.filename:
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"

    ours = str(Path(__file__).parent)
    libraries = tuple(sysconfig.get_path(each) for each in ("stdlib", "purelib", "platlib"))
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if not each.filename.startswith(("<", ours, *libraries))]
    if not own:
        own = [each for each in frames if each.name == "<module>"]
    place = f"{own[-1].filename}, line {own[-1].lineno}" if own else source
    return f"{place}: {text_of(error)}"


class _AwaitOphydAsync(MetaPathFinder):
    """Prepares ophyd-async when a module imports it. That takes seconds, so no other lab does."""

    def find_spec(
        self, name: str, _path: Sequence[str] | None, _target: ModuleType | None = None, /
    ) -> ModuleSpec | None:
        if name != "ophyd_async.core":
            return None

        sys.meta_path.remove(self)
        spec = importlib.util.find_spec(name)
        if spec and spec.origin:
            spec.loader = _PreparingLoader(name, spec.origin)
        return spec


class _PreparingLoader(SourceFileLoader):
    def exec_module(self, core: ModuleType) -> None:
        """`init_devices` needs a running loop, and would end the module over one dead PV."""
        super().exec_module(core)
        importlib.import_module("bluesky.run_engine").set_bluesky_event_loop(event_loop())

        processor = type(core.init_devices())
        connect_all = processor.__exit__

        def connect_what_answers(self: object, *error: object) -> None:
            with suppress(core.NotConnectedError):
                connect_all(self, *error)

        processor.__exit__ = connect_what_answers
        vars(core)["init_devices"] = partial(core.init_devices, timeout=CONNECT_S)
