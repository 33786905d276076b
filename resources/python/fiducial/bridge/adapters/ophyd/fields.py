"""A detector's fields: their names, and their values as numbers, spectra and images."""

import re
from collections.abc import Mapping
from functools import cache
from typing import cast

import numpy as np

from ...contract import Array, Axis, Image
from .device import Device, Fields
from .readback import Readback, hints_of

#: What a field or a signal that holds a spectrum's axis is called.
AXIS = re.compile(r"(^|[_-])(axis|energy|energies|wavelengths?|frequency|frequencies|two_theta)$")

COLOURS = ("red", "green", "blue")


def name_of(detector: Device, field: str) -> str:
    """The detector's name in the lab, and then the field's own part."""
    own = field.removeprefix(str(detector["name"]))
    return "_".join(filter(None, [detector.name, re.sub(r"\W+", "_", own).strip("_")]))


def dimensions_of(described: Mapping[str, object]) -> list[int]:
    """Without the leading ones, by which a detector says that it gives one frame."""
    shape = [int(each or 0) for each in cast(list[int | None], described.get("shape") or [])]
    while len(shape) > 1 and shape[0] == 1:
        shape.pop(0)
    return [] if shape == [1] else shape


def measurable(fields: Fields) -> list[str]:
    """A text is no measure, unless it only names a file's datum."""
    return [
        name
        for name, described in fields.items()
        if name and (described.get("dtype") != "string" or "external" in described)
    ]


def main_field(detector: Device, fields: Fields, count_time: object) -> str | None:
    """The first that is hinted. Else the one named as the device is, an array, or the first."""
    names = [each for each in measurable(fields) if each != count_time]
    hinted = [each for each in hints_of(detector) if each in names]
    own = [each for each in names if each == detector["name"]]
    arrays = [each for each in names if dimensions_of(fields[each])]

    ranked = [*hinted, *own, *arrays, *names]
    values = [each for each in ranked if not (each in arrays and AXIS.search(each))]
    return next(iter(values or ranked), None)


def squeezed(value: object) -> Array:
    array = np.asarray(value)
    while array.ndim > 0 and len(array) == 1:
        array = array[0, ...]
    return array


def image_of(array: Array) -> Image:
    """A colour picture has its colours last. Any other stack is several frames of one count."""
    pixels = array.copy()
    if pixels.ndim == 2:
        return Image(pixels)
    if pixels.ndim != 3:
        raise RuntimeError(f"an array of shape {pixels.shape} is neither a spectrum nor an image.")
    if pixels.shape[2] == len(COLOURS):
        return Image(np.moveaxis(pixels, 2, 0), COLOURS)
    return Image(pixels, [f"frame {number + 1}" for number in range(len(pixels))])


def own_axes(detector: Device, field: str, described: Mapping[str, object]) -> list[Device]:
    """Its signals that the field's `dims` name, or whose own names say that they are axes."""
    dims = set(cast(list[str], described.get("dims") or []))
    signals = [each for each in detector.walk() if each.is_signal and each.can("read")]
    return [
        each
        for each in signals
        if each["name"] != field
        and (dims & {each["name"], each.path[-1]} or AXIS.search(each.path[-1]))
    ]


def axis_in(signal: Device) -> Axis:
    """Its values may change from count to count, as when a grating turns."""
    readback, unit = _readback_and_unit(signal)
    return Axis(signal.path[-1], unit, np.asarray(readback.read().value))


@cache
def _readback_and_unit(signal: Device) -> tuple[Readback, str]:
    readback = Readback(signal)
    return readback, str(readback.describe().get("units") or "")


def size_signals(detector: Device) -> list[Device]:
    """Of an areaDetector's rows and columns. Any other detector has none."""
    holder = detector.child("cam.array_size", "driver")
    return list(filter(None, (holder and holder.child(f"array_size_{axis}") for axis in "yx")))


def array_plugin(detector: Device) -> Device | None:
    """An areaDetector's StdArrays plugin. ophyd's `read` leaves its picture out."""
    return next((each for each in detector.children() if each.is_a("ophyd.ImagePlugin")), None)


def picture_in(plugin: Device) -> Array:
    """Channel Access has no unsigned integers, and the waveform is longer than the picture."""

    def value(path: str, **keywords: object) -> object:
        return Device(plugin[path], plugin.path).call("get", **keywords)

    sizes = [value(f"array_size.{each}") for each in ("depth", "height", "width")]
    shape = [cast(int, size) for size in sizes if size]
    if not shape:
        raise RuntimeError(f"{plugin.name} has had no picture. Are its callbacks enabled?")

    count = int(np.prod(shape))
    pixels = np.asarray(value("array_data", count=count))[:count].reshape(shape)
    data_type = str(value("data_type", as_string=True)).lower()
    is_unsigned = data_type.startswith("uint") and pixels.dtype.kind == "i"
    return pixels.astype(data_type) if is_unsigned else pixels
