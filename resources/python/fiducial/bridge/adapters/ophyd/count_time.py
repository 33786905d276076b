"""How long a detector counts, where it keeps that in a conventional place."""

import importlib
import math
from numbers import Real
from typing import cast

from .catalogue import COUNT_TIMES
from .device import Device
from .parameter import send
from .readback import Readback

#: Where the detectors of `ophyd.sim` keep it, as a plain number.
ATTRIBUTE = "exposure_time"

PER_SECOND = {"ms": 1e3, "msec": 1e3, "us": 1e6, "µs": 1e6, "usec": 1e6}


class CountTime:
    def __init__(self, detector: Device) -> None:
        self._detector = detector
        self.signal = detector.child(*COUNT_TIMES)
        self._readback = Readback(self.signal) if self.signal else None
        unit = self._readback.describe().get("units") if self._readback else ""
        self._per_second = PER_SECOND.get(str(unit), 1.0)

        self._is_attribute = isinstance(detector[ATTRIBUTE], Real)
        self._is_prepared = detector.is_a("ophyd_async.StandardDetector")
        self._prepared_for: float | None = None

    @property
    def is_settable(self) -> bool:
        signal = self.signal
        is_writable = signal and signal.can("set") and signal["write_access"] is not False
        return bool(is_writable) or self._is_attribute or self._is_prepared

    def get(self) -> float | None:
        if self._readback is None:
            return None
        return cast(float, self._readback.read().value or 0) / self._per_second

    def note_staging(self) -> None:
        """Unless it is told the exposure, one of ophyd-async's gives up on it after 10 s."""
        self._prepared_for = None
        if self._is_prepared and (seconds := self.get()):
            self.set(seconds)

    def set(self, seconds: float) -> None:
        if self._is_prepared:
            self._prepare(seconds)
        elif self.signal is None:
            setattr(self._detector.source, ATTRIBUTE, seconds)
        elif not math.isclose(self.get() or 0, seconds):
            value = seconds * self._per_second
            if self.signal.can("check_value"):
                self.signal.call("check_value", value)
            send(self.signal, value).result()

    def _prepare(self, seconds: float) -> None:
        if seconds != self._prepared_for:
            info = importlib.import_module("ophyd_async.core").TriggerInfo(livetime=seconds)
            self._detector.start("prepare", info).result()
            self._prepared_for = seconds
