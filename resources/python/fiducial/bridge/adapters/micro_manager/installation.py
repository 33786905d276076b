"""Finds a folder of device adapters that has what a configuration needs, in the right version."""

import ctypes
import os
import re
from collections.abc import Iterable
from pathlib import Path

import pymmcore

from ...contract import InputError

#: The fourth of pymmcore's version numbers.
INTERFACE = int(pymmcore.__version__.split(".")[3])

LIBRARY = re.compile(r"(?:lib)?mmgr_dal_(.+?)(?:\.dll|\.so(?:\.0)?|\.dylib)?")


def adapter_folder(given: str | None, needed: set[str]) -> Path:
    """pymmcore-plus would take its demo adapters before a real Micro-Manager. Here need decides."""
    folders = [Path(given)] if given else _installed()
    folders = [folder for folder in folders if _libraries_in(folder)]
    if not folders:
        raise InputError(_none_found(given))

    complete = [folder for folder in folders if needed <= _libraries_in(folder).keys()]
    if not complete:
        raise InputError(_lacking(folders, needed))

    versions = {folder: _other_interface(folder, needed) for folder in complete}
    for folder, other in versions.items():
        if other is None:
            return folder
    raise InputError(
        f"The adapters in {complete[0]} have device interface {versions[complete[0]]}, but "
        f"pymmcore {pymmcore.__version__} needs {INTERFACE}. Install a Micro-Manager with "
        f"interface {INTERFACE} (see its Help > About), as `mmcore install` does. Or give "
        f"`python` an environment whose pymmcore has {versions[complete[0]]} as its fourth number."
    )


def use(core: pymmcore.CMMCore, folder: Path) -> None:
    """Windows looks along PATH for the vendors' libraries that lie beside the adapters."""
    os.environ["PATH"] = os.pathsep.join([str(folder), os.environ.get("PATH", "")])
    core.setDeviceAdapterSearchPaths([str(folder)])


def _installed() -> list[Path]:
    from pymmcore_plus import find_micromanager  # Slow to import, and often not needed.

    return [Path(each) for each in find_micromanager(return_first=False)]


def _libraries_in(folder: Path) -> dict[str, Path]:
    matches = ((LIBRARY.fullmatch(path.name), path) for path in folder.glob("*mmgr_dal_*"))
    return {match[1]: path for match, path in matches if match}


def _other_interface(folder: Path, needed: Iterable[str]) -> int | None:
    libraries = _libraries_in(folder)
    for name in sorted(needed):
        try:
            version = int(ctypes.CDLL(str(libraries[name])).GetDeviceInterfaceVersion())
        except (OSError, AttributeError):
            continue  # The core tells why it can't be loaded, at the line that needs it.
        if version != INTERFACE:
            return version
    return None


def _none_found(given: str | None) -> str:
    if given:
        return f"{given} holds no device adapters. Give `adapters` Micro-Manager's own folder."
    return (
        "No Micro-Manager was found. Install it from micro-manager.org or with `mmcore install`, "
        "or give `adapters` its folder."
    )


def _lacking(folders: list[Path], needed: set[str]) -> str:
    nearest = min(folders, key=lambda folder: len(needed - _libraries_in(folder).keys()))
    missing = ", ".join(sorted(needed - _libraries_in(nearest).keys()))
    return (
        f"The configuration needs the device adapter {missing}, which is not in {nearest}. "
        "Install the Micro-Manager that has it, and give `adapters` its folder."
    )
