"""An instrument's description, readings and arrays as the engine takes them."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from .contract import (
    Array,
    Camera,
    Detector,
    Image,
    Instrument,
    Parameter,
    Reading,
    Spectrum,
    Value,
    View,
)
from .pipe import Json, Message

#: SCPI's code for an infinite reading, which the engine knows as an overload.
OVERLOAD = 9.9e37

KEPT_AS_THEY_ARE = {"uint8", "int8", "uint16", "int16", "uint32", "int32", "float32", "float64"}


class Reply(NamedTuple):
    result: Json = None
    arrays: tuple[memoryview, ...] = ()


def describe(instrument: Instrument, view: View | None) -> Message:
    camera = instrument.camera
    detectors = instrument.detectors
    return {
        "description": instrument.description,
        "simulated": instrument.simulated,
        "readsDuringCalls": instrument.reads_during_calls,
        "connectingMayMove": instrument.connecting_may_move,
        "canStop": instrument.stop is not None,
        "stages": instrument.unstage is not None,
        "parameters": {name: _parameter(each) for name, each in instrument.parameters.items()},
        "detectors": {name: _detector(each, detectors) for name, each in detectors.items()},
        "camera": _camera(camera, view) if camera else None,
        "tools": [
            {
                "name": tool.name,
                "description": tool.description,
                "inputs": tool.inputs,
                "effect": tool.effect,
                "operatorOnly": tool.operator_only,
                "moves": list(tool.moves),
            }
            for tool in instrument.tools
        ],
    }


def _camera(camera: Camera, view: View | None) -> Message:
    return {
        "unit": camera.unit,
        "axes": camera.axes,
        "streams": camera.stream is not None,
        "view": plain(asdict(view)) if view else None,
        "bitDepth": view.bit_depth if view else None,
        "bytesPerPixel": view.bytes_per_pixel if view else None,
        "refusal": view.refusal if view else None,
    }


def _parameter(parameter: Parameter) -> Message:
    return {
        "description": parameter.description,
        "kind": parameter.kind,
        "choices": list(parameter.choices),
        "unit": parameter.unit,
        "limits": plain(parameter.limits),
        "tolerance": plain(parameter.tolerance),
        "resolution": plain(parameter.resolution),
        "isWhole": parameter.is_whole,
        "maxBytes": parameter.max_bytes,
        "follows": parameter.follows,
        "isAway": parameter.is_away,
        "entails": parameter.entailed is not None,
        "noReadback": parameter.no_readback,
        "measuresWhenRead": parameter.measures_when_read,
        "timeoutMs": parameter.timeout_s and parameter.timeout_s * 1000,
        "isWritable": parameter.write is not None,
        "updatesItself": parameter.updated_at is not None,
        "servo": asdict(parameter.servo) if parameter.servo else None,
        "alsoChanges": parameter.also_changes,
    }


def _detector(detector: Detector, detectors: Mapping[str, Detector]) -> Message:
    """Detectors that share a function are given the name of the first that has it."""

    def first_sharing(function_of: Callable[[Detector], object]) -> str | None:
        if function_of(detector) is None:
            return None
        return next(k for k, v in detectors.items() if function_of(v) == function_of(detector))

    return {
        "description": detector.description,
        "unit": detector.unit,
        "stages": detector.stage is not None,
        "triggeredAs": first_sharing(lambda each: each.trigger),
        "timedAs": first_sharing(lambda each: each.set_count_time),
    }


def plain(value: object) -> Json:
    """Numpy's values as Python's, and None for a number that JSON can't hold."""
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each) for each in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, bool | int | str) else str(value)


def encode_reading(given: Value | Reading) -> Message:
    reading = given if isinstance(given, Reading) else Reading(given)
    if isinstance(reading.value, str):
        return {"value": reading.value, "quality": reading.quality}

    number = float(reading.value)
    if math.isinf(number):
        return {"value": math.copysign(OVERLOAD, number), "quality": "overload"}
    return {"value": None if math.isnan(number) else number, "quality": reading.quality}


def encode_count(count: float | Reading | Spectrum | Image) -> Reply:
    if isinstance(count, Image):
        image, arrays = encode_image(count)
        return Reply({**encode_reading(_sum_of(count.pixels)), "image": image}, arrays)
    if isinstance(count, Spectrum):
        spectrum, arrays = _encode_spectrum(count)
        return Reply({**encode_reading(_sum_of(count.values)), "spectrum": spectrum}, arrays)
    return Reply(encode_reading(count))


def encode_image(image: Image) -> Reply:
    pixels = _storable(image.pixels)
    planes = pixels if pixels.ndim == 3 else pixels[np.newaxis]
    if planes.ndim != 3 or len(planes) != len(image.channels):
        channels = ", ".join(image.channels)
        raise RuntimeError(f"An array of shape {pixels.shape} is no image of {channels}.")

    header = {
        "width": planes.shape[2],
        "height": planes.shape[1],
        "dtype": planes.dtype.name,
        "channels": list(image.channels),
        "matrix": plain(image.matrix),
        "at": 1000 * (time.time() if image.at is None else image.at),
    }
    return Reply(header, (_bytes_of(planes),))


def _encode_spectrum(spectrum: Spectrum) -> Reply:
    """The axis goes first, so that its 8-byte values are aligned."""
    values, axis = _storable(spectrum.values).ravel(), spectrum.axis
    header: Message = {"dtype": values.dtype.name, "length": values.size}
    if axis is None:
        return Reply({**header, "axis": None}, (_bytes_of(values),))

    places = np.ascontiguousarray(axis.values, np.float64)
    if places.size != values.size:
        raise RuntimeError(f"{axis.name} has {places.size} values, and its spectrum {values.size}.")
    named = {"name": axis.name, "unit": axis.unit}
    return Reply({**header, "axis": named}, (_bytes_of(places), _bytes_of(values)))


def _storable(array: Array) -> Array:
    """In one piece, in this machine's byte order, and of a type that a frame can have."""
    if array.dtype.kind not in "buif":
        raise RuntimeError(f"An array of {array.dtype.name} can't be stored.")
    wider = {"bool": "uint8", "float16": "float32"}.get(array.dtype.name, "float64")
    name = array.dtype.name if array.dtype.name in KEPT_AS_THEY_ARE else wider
    return np.ascontiguousarray(array, np.dtype(name))


def _bytes_of(array: Array) -> memoryview:
    return array.reshape(-1).view(np.uint8).data


def _sum_of(array: Array) -> float:
    return float(np.nansum(np.asarray(array, np.float64)))
