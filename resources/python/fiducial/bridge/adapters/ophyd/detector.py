"""A triggerable device, as a detector for each of its fields."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...contract import Array, Axis, Detector, Image, Operation, Reading, Spectrum, View
from ...failures import text_of
from .assets import Assets, Unreadable
from .catalogue import COUNT_TIMES, is_triggered
from .count_time import CountTime
from .device import ANSWER_S, Device, Fields
from .fields import (
    array_plugin,
    axis_in,
    dimensions_of,
    image_of,
    main_field,
    measurable,
    name_of,
    own_axes,
    picture_in,
    size_signals,
    squeezed,
)
from .link import Link
from .motion import Motion, halter, stoppable_in
from .parameter import description_of
from .readback import Readback, Sample, hints_of, sample_of, signal_named
from .staging import Staging, is_trivial

POLL_S = 0.02


@dataclass(frozen=True)
class Setup:
    """What the lab file says of one detector."""

    #: Those that it tells of only once it has been staged.
    fields: Sequence[str] = ()
    #: Gives the axis for a spectrum of so many values.
    axis: Callable[[int], Axis] | None = None


def preliminaries(detector: Device) -> list[Device]:
    """The lazy signals that a `Counter` needs. Asking for them here starts their connecting."""
    signals = [detector.child(*COUNT_TIMES), _start_signal_of(detector), *size_signals(detector)]
    return list(filter(None, signals))


def _start_signal_of(detector: Device) -> Device | None:
    if detector.is_a("ophyd.EpicsScaler", "ophyd.ScalerCH"):
        return detector.child("count")
    is_camera = detector.is_a("ophyd.SingleTrigger", "ophyd.MultiTrigger")
    return detector.child("cam.acquire") if is_camera else None


class Counter:
    def __init__(
        self,
        device: Device,
        link: Link,
        staging: Staging,
        setups: Mapping[str, Setup],
        on_change: Callable[[], None],
    ) -> None:
        self.device = device
        self._link = link
        self._staging = staging
        self._stage = staging.stage_of(device)
        self._setups = setups
        self._on_change = on_change
        self._count_time = CountTime(device)
        self._plugin = array_plugin(device)
        self._is_triggered = is_triggered(device)
        self._stoppable = stoppable_in(device)
        self._start_signal = _start_signal_of(device)
        #: It has no `stop`, and is halted by unstaging it.
        self._is_standard = device.is_a("ophyd_async.StandardDetector")

        self._fields = self._expected_fields()
        self._main = self._main_field()
        self._signals: dict[str, list[Device]] = {}
        self._axes: dict[str, list[Device]] = {}
        self._assets = Assets()
        self._readings: Fields | None = None
        self._prepared_at = self._described_at = self._found_still_at = 0

        #: Its writer's file can be read only once it is closed.
        self._closes_each_count = False
        can_halt = self._stoppable or self._start_signal or self._is_standard
        self.motion = Motion(device, link, "counting", self._halt if can_halt else None)

    def detectors(self) -> dict[str, Detector]:
        device = self.device
        if self._main is None and not self._is_triggered:
            return {}
        named = {name_of(device, field): field for field in measurable(self._fields)}
        setup = self._setups.get(device.name, Setup())
        expected = {name_of(device, field): None for field in setup.fields}

        def detector(name: str, field: str | None) -> Detector:
            described = self._fields.get(field or "", {})
            return Detector(
                description=", ".join(filter(None, [description_of(device), field])),
                unit=str(described.get("units") or ""),
                stage=None if is_trivial(self._stage.device) else self.stage,
                trigger=self.trigger,
                read=partial(self.read, name),
                set_count_time=self.set_count_time if self._count_time.is_settable else None,
            )

        fields = {device.name: self._main, **expected, **named}
        fields[device.name] = self._main
        return {name: detector(name, field) for name, field in fields.items()}

    def free_running_signal(self) -> Device | None:
        """Its main field, if that is a PV's number which needs neither trigger nor staging."""
        needs_nothing = not self._count_time.is_settable and is_trivial(self.device)
        signal = None if self._is_triggered else self._main_signal()
        is_number = signal and not dimensions_of(self._fields[str(self._main)])
        return signal if needs_nothing and is_number else None

    def stage(self, operation: Operation) -> None:
        if self._link.is_remote and (why := self._link.why_lost()):
            raise RuntimeError(f"{self.device.name}: {why} Nothing was sent.")

        with self._stage.in_use(operation):
            if self._prepared_at != self._stage.number:
                self._assets = Assets()
                self._count_time.after_staging()
                self._prepared_at = self._stage.number

    def set_count_time(self, seconds: float, operation: Operation) -> None:
        """Staging may set a count time of its own, so it comes first."""
        self.stage(operation)
        with self._stage.in_use(operation):
            operation.check()
            self._count_time.set(seconds)

    def trigger(self, operation: Operation) -> None:
        self._readings = None
        self._staging.stage_moved(operation)
        self.stage(operation)

        with self._stage.in_use(operation):
            if self._is_triggered:
                self.motion.abandon()
                self.motion.carry_out(partial(self.device.start, "trigger"), operation)
            else:
                self._await_new_value(operation)
            operation.check()

            # Each count's documents must be taken, even if nobody reads it.
            self._assets.take(self.device.documents())

    def read(self, name: str) -> Reading | Spectrum | Image:
        try:
            field = self._field_named(name)
            return self._count_of(field, self._sample(field))
        except Exception as error:
            self._stage.unstage()
            reason = error if isinstance(error, Unreadable) else text_of(error)
            raise RuntimeError(f"{name} can't be read: {reason}") from error

    def expose(self, name: str, operation: Operation) -> Image:
        """For the imager, which gives the picture even if the main field is a number."""
        with self._stage.in_use(operation):
            self.trigger(operation)
            self._read_all()
            field = self._image_field() if name == self.device.name else None
            image = self.read(name_of(self.device, field) if field else name)

        if not isinstance(image, Image):
            raise RuntimeError(f"{name} is the imager, but gave no 2-D array.")
        return image

    def view(self) -> View | None:
        shape = dimensions_of(self._fields.get(self._image_field() or "", {}))
        return View(shape[1], shape[0], None) if len(shape) == 2 and all(shape) else None

    def halt_count(self) -> None:
        """What Stop does besides calling `stop`. A scaler and an areaDetector have none."""
        if self._start_signal:
            self._start_signal.call("put", 0)
        if self._is_standard:
            self._stage.unstage()
        if self._stoppable or self._is_standard:
            self.motion.abandon()

    def _halt(self) -> None:
        if stop_all := halter(self._stoppable):
            stop_all()
        self.halt_count()

    def _await_new_value(self, operation: Operation) -> None:
        """The next value of a PV that runs freely may have been begun before the last move."""
        signal = self._main_signal()
        if signal is None or self._found_still_at == self._stage.number:
            return

        readback = Readback(signal)
        patience = (self._count_time.get() or 0) + ANSWER_S
        for _ in range(2):
            before, until = readback.read().at, time.monotonic() + patience
            while readback.read().at == before and not operation.stopped.wait(POLL_S):
                if time.monotonic() > until:
                    self._found_still_at = self._stage.number
                    return

    def _main_signal(self) -> Device | None:
        signal = signal_named(self.device, self._main) if self._main else None
        return signal if signal and signal.address else None

    def _expected_fields(self) -> Fields:
        """A detector that writes files describes its picture only once it has opened one."""
        device = self.device
        size = [Readback(each).read().value for each in size_signals(device)]
        if self._is_standard:
            return {
                name: {"shape": size if name == device["name"] else []} for name in hints_of(device)
            }

        has_picture = device.is_a("ophyd.SingleTrigger") or self._plugin
        picture = {self._picture_field: {"shape": size or [0, 0]}} if has_picture else {}
        return {**picture, **device.fields("describe")}

    @property
    def _picture_field(self) -> str:
        return str(self.device["_image_name"] or f"{self.device['name']}_image")

    def _main_field(self) -> str | None:
        signal = self._count_time.signal
        return main_field(self.device, self._fields, signal and signal["name"])

    def _image_field(self) -> str | None:
        ranked = [each for each in [self._main, *self._fields] if each]
        return next((each for each in ranked if len(dimensions_of(self._fields[each])) > 1), None)

    def _read_all(self) -> Fields:
        """Once for each count, however many fields are wanted. It is described once a staging."""
        if self._readings is None:
            self._readings = self.device.fields("read")
        if self._described_at != self._stage.number:
            self._described_at = self._stage.number
            self._learn(self.device.fields("describe"))
        return self._readings

    def _learn(self, described: Fields) -> None:
        before = {name: each.unit for name, each in self.detectors().items()}
        self._fields = {**self._fields, **described}
        self._main = self._main if self._main in described else self._main_field()
        self._signals = {}
        if before != {name: each.unit for name, each in self.detectors().items()}:
            self._on_change()

    def _field_named(self, name: str) -> str:
        self._read_all()
        if name == self.device.name and self._main:
            return self._main

        named = {name_of(self.device, field): field for field in self._fields}
        if name not in named:
            raise RuntimeError(f"the count gave only {', '.join(named) or 'text'}.")
        return named[name]

    def _sample(self, field: str) -> Sample:
        readings = self._read_all()
        if self._plugin and field == self._picture_field:
            return Sample(picture_in(self._plugin))
        if field in self._assets:
            return Sample(self._load(field))
        if field not in readings:
            raise RuntimeError("the count gave no such value.")

        if field not in self._signals:
            self._signals[field] = list(filter(None, [signal_named(self.device, field)]))
        sample = sample_of(readings[field], self._signals[field])
        if sample.value in self._assets:
            return replace(sample, value=self._load(sample.value))
        if isinstance(sample.value, str):
            raise RuntimeError(f'it gave the text "{sample.value}", and no file to go with it.')
        return sample

    def _load(self, key: object) -> Array:
        if not self._closes_each_count:
            try:
                return self._assets.load(key)
            except Unreadable as error:
                if not error.is_open:
                    raise

        self._stage.unstage()
        array = self._assets.load(key)
        self._closes_each_count = True
        return array

    def _count_of(self, field: str, sample: Sample) -> Reading | Spectrum | Image:
        array = squeezed(math.nan if sample.value is None else sample.value)
        if array.ndim == 0 or not sample.is_valid:
            value = float(np.sum(array.astype(float)))
            return Reading(value, "good" if sample.is_valid and not math.isnan(value) else "stale")
        if array.ndim > 1:
            return image_of(array)

        return Spectrum(array, self._axis_of(field, len(array)))

    def _axis_of(self, field: str, length: int) -> Axis | None:
        names = [name_of(self.device, field), self.device.name if field == self._main else ""]
        for setup in filter(None, map(self._setups.get, names)):
            if setup.axis:
                return setup.axis(length)

        if field not in self._axes:
            self._axes[field] = own_axes(self.device, field, self._fields[field])
        axes = map(axis_in, self._axes[field])
        return next((each for each in axes if each.values.shape == (length,)), None)
