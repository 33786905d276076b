"""The present camera's exposure, binning and region, as parameters."""

import re
from collections.abc import Callable

import pymmcore

from ...contract import InputError, Operation, Parameter, Value
from .devices import Devices
from .exposures import Exposures

FULL = "full"

#: A camera rounds an exposure to its line time.
EXPOSURE_TOLERANCE_MS = 0.1


class CameraSettings:
    def __init__(self, devices: Devices, exposures: Exposures) -> None:
        self._devices = devices
        self._core = devices.core
        self._exposures = exposures
        #: By camera: the region as it was last asked for, and its sensor's unbinned size.
        self._regions: dict[str, str] = {}
        self._sensors: dict[str, tuple[int, int]] = {}

    def parameters(self) -> dict[str, Parameter]:
        core, camera = self._core, self._core.getCameraDevice()
        is_only_one = len(self._devices.of_type(pymmcore.CameraDevice)) == 1
        parameters = {
            "exposure": Parameter(
                description="The camera's exposure",
                unit="ms",
                limits=self._devices.limits_of((camera, "Exposure")) if is_only_one else None,
                tolerance=EXPOSURE_TOLERANCE_MS,
                read=core.getExposure,
                write=self._when_idle(self._set_exposure),
            ),
            "binning": Parameter(
                description="How many of the sensor's pixels, each way, make one of the image",
                read=self._binning,
                write=self._when_idle(self._set_binning),
            ),
            "region": Parameter(
                description='The pixels read: "full", or "left, top, width, height"',
                kind="text",
                read=self._region,
                write=self._when_idle(self._set_region),
            ),
        }
        if not core.hasProperty(camera, "Binning"):
            del parameters["binning"]
        return parameters

    def _when_idle(self, send: Callable[[Value], None]) -> Callable[[Value, Operation], None]:
        def write(target: Value, operation: Operation) -> None:
            with self._exposures.idle(operation):
                send(target)
                self._devices.wait([self._core.getCameraDevice()], operation)

        return write

    def _set_exposure(self, target: Value) -> None:
        if float(target) < 0:
            raise InputError("An exposure can't be negative.")
        self._core.setExposure(float(target))

    def _binning(self) -> int:
        camera = self._core.getCameraDevice()
        has_any = self._core.hasProperty(camera, "Binning")
        return _factor_in(self._core.getProperty(camera, "Binning")) if has_any else 1

    def _set_binning(self, target: Value) -> None:
        """Adapters spell it 2 or 2x2, and some offer 2x1 as well."""
        camera = self._core.getCameraDevice()
        allowed = self._core.getAllowedPropertyValues(camera, "Binning") or [f"{target:.0f}"]
        square = {_factor_in(it): it for it in allowed if len(set(re.findall(r"\d+", it))) == 1}
        if target not in square:
            raise InputError(f"{camera} bins by {', '.join(map(str, sorted(square)))}.")
        self._core.setProperty(camera, "Binning", square[int(target)])

    def _region(self) -> str:
        """As it was typed, if it is still so, since a text is confirmed letter by letter."""
        present = list(self._core.getROI())
        asked = self._regions.get(self._core.getCameraDevice(), FULL)
        is_so = present[:2] == [0, 0] if _is_full(asked) else present == _numbers_in(asked)
        return asked if is_so else ", ".join(map(str, present))

    def _set_region(self, target: Value) -> None:
        text = str(target)
        if _is_full(text):
            self._core.clearROI()
        else:
            self._core.setROI(*self._on_sensor(text))
        self._regions[self._core.getCameraDevice()] = text

    def _on_sensor(self, text: str) -> tuple[int, int, int, int]:
        """Not every adapter checks that."""
        numbers = _numbers_in(text)
        if len(numbers) != 4 or 0 in numbers[2:]:
            raise InputError('A region is "full", or "left, top, width, height" in whole pixels.')

        left, top, width, height = numbers
        camera, binning = self._core.getCameraDevice(), self._binning()
        if _is_full(self._region()):
            size = self._core.getImageWidth(), self._core.getImageHeight()
            self._sensors[camera] = size[0] * binning, size[1] * binning

        if sensor := self._sensors.get(camera):
            columns, rows = sensor[0] // binning, sensor[1] // binning
            if left + width > columns or top + height > rows:
                raise InputError(f"That region runs off the sensor's {columns} x {rows} pixels.")
        return left, top, width, height


def _factor_in(binning: str) -> int:
    digits = re.search(r"\d+", binning)
    return int(digits[0]) if digits else 1


def _is_full(region: str) -> bool:
    return region.strip().lower() == FULL


def _numbers_in(region: str) -> list[int]:
    words = re.split(r"[\s,;]+", region.strip())
    return [int(word) for word in words] if all(map(str.isdecimal, words)) else []
