"""Arrays that a detector writes to files, found by the documents that it gives for them."""

import importlib
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeAlias, cast
from urllib.parse import urlparse
from urllib.request import url2pathname

import numpy as np

from ...contract import Array
from ...failures import text_of

Document: TypeAlias = Mapping[str, object]

#: Where areaDetector's HDF5 plugin puts its frames.
FRAMES = "/entry/data/data"

#: How long a file may lag behind its detector's word, as over a network.
LAG_S = 2.0


class Unreadable(RuntimeError):
    def __init__(self, path: object, reason: str, is_open: bool = False) -> None:
        super().__init__(f"its data are in {path}, which can't be read here: {reason}")
        #: The writer may only have to close it.
        self.is_open = is_open


class Assets:
    """Those of one staging."""

    def __init__(self) -> None:
        self._resources: dict[object, Document] = {}
        self._counts: dict[object, int] = {}
        #: The last count's, by the id of a datum or the field of a stream.
        self._loaders: dict[object, Callable[[], Array]] = {}

    def take(self, documents: Iterable[tuple[str, Document]]) -> None:
        self._loaders = {}
        for name, document in documents:
            if name in ("resource", "stream_resource"):
                self._resources[document["uid"]] = document
            elif name == "datum":
                self._take_datum(document)
            elif name == "stream_datum":
                self._take_stream_datum(document)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and key in self._loaders

    def load(self, key: object) -> Array:
        return self._loaders[key]()

    def _take_datum(self, datum: Document) -> None:
        uid = datum["resource"]
        count = self._counts[uid] = self._counts.get(uid, -1) + 1
        keywords = cast(Mapping[str, int], datum["datum_kwargs"])
        point = keywords.get("point_number", keywords.get("index", count))
        self._loaders[datum["datum_id"]] = lambda: _load_datum(self._resources[uid], point)

    def _take_stream_datum(self, datum: Document) -> None:
        resource = self._resources[datum["stream_resource"]]
        indices = cast(Mapping[str, int], datum["indices"])
        frames = range(indices["stop"] - 1, indices["stop"])
        self._loaders[resource["data_key"]] = lambda: _load_stream(resource, frames)


def _load_datum(resource: Document, point: int) -> Array:
    path = Path(str(resource.get("root", "")), str(resource["resource_path"]))
    keywords = cast(Mapping[str, object], resource["resource_kwargs"])
    per_point = cast(int, keywords.get("frame_per_point", 1))
    frames = range(point * per_point, (point + 1) * per_point)

    def numbered(number: int) -> Path:
        return Path(str(keywords["template"]) % (f"{path}/", keywords["filename"], number))

    match resource["spec"]:
        case "NPY_SEQ":
            return _patiently(_read_npy, Path(f"{path}_{point}.npy"))
        case "AD_HDF5" | "AD_HDF5_SWMR":
            return _patiently(lambda file: _read_hdf5(file, FRAMES, frames), path)
        case "AD_HDF5_SINGLE":
            whole = (_patiently(lambda file: _read_hdf5(file, FRAMES), numbered(n)) for n in frames)
            return np.stack(list(whole))
        case "AD_TIFF":
            return np.stack([_patiently(_read_tiff, numbered(number)) for number in frames])
    raise Unreadable(path, f"the format {resource['spec']} is not known.")


def _load_stream(resource: Document, frames: range) -> Array:
    path = Path(url2pathname(urlparse(str(resource["uri"])).path))
    parameters = cast(Mapping[str, str], resource["parameters"])

    match resource["mimetype"]:
        case "application/x-hdf5":
            return _patiently(lambda file: _read_hdf5(file, parameters["dataset"], frames), path)
        case "multipart/related;type=image/tiff":
            files = (path / parameters["template"].format(number) for number in frames)
            return np.stack([_patiently(_read_tiff, file) for file in files])
    raise Unreadable(path, f"the format {resource['mimetype']} is not known.")


def _patiently(read: Callable[[Path], Array], path: Path) -> Array:
    until = time.monotonic() + LAG_S
    while True:
        try:
            return read(path)
        except ModuleNotFoundError as error:
            raise Unreadable(path, f"this Python has no {error.name}.") from error
        except (OSError, LookupError, ValueError) as error:
            if time.monotonic() < until:
                time.sleep(0.05)
            elif path.exists():
                raise Unreadable(path, text_of(error), is_open=True) from error
            else:
                raise Unreadable(path, "there is no such file on this computer.") from error


def _read_npy(path: Path) -> Array:
    return np.asarray(np.load(path, allow_pickle=False))


def _read_tiff(path: Path) -> Array:
    return np.asarray(importlib.import_module("tifffile").imread(path))


def _read_hdf5(path: Path, dataset: str, frames: range | None = None) -> Array:
    """A file that another process is writing needs SWMR. One that this is writing refuses it."""
    h5py = importlib.import_module("h5py")
    try:
        file = h5py.File(path, "r", swmr=True)
    except OSError:
        file = h5py.File(path, "r")

    with file:
        data = file[dataset]
        if frames is None:
            return np.asarray(data[()])
        if len(data) < frames.stop:
            raise IndexError(f"it has {len(data)} frames, and not yet {frames.stop}.")
        return np.asarray(data[frames.start : frames.stop])
