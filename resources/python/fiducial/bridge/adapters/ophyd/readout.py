"""What a detector's last count gave, field by field."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...contract import Array, Axis, Image, Reading, Spectrum
from .assets import Assets, Unreadable
from .device import Device, Fields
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
from .readback import Readback, Sample, hints_of, sample_of, signal_named
from .staging import Stage


@dataclass(frozen=True)
class Setup:
    """What the lab file says of one detector."""

    #: Those that it tells of only once it has been staged.
    fields: Sequence[str] = ()
    #: Gives the axis for a spectrum of so many values.
    axis: Callable[[int], Axis] | None = None


class Readout:
    """A device is read once for each count, and described once for each staging."""

    def __init__(
        self,
        stage: Stage,
        device: Device,
        count_time: Device | None,
        setups: Mapping[str, Setup],
        on_change: Callable[[], None],
    ) -> None:
        self._stage = stage
        self._device = device
        self._count_time = count_time and count_time["name"]
        self._setups = setups
        self._on_change = on_change
        self._plugin = array_plugin(device)
        self._picture = str(device["_image_name"] or f"{device['name']}_image")

        self.fields = self._expected_fields()
        self.main = main_field(device, self.fields, self._count_time)

        self._measures = self.measures()
        self._signals: dict[str, list[Device]] = {}
        self._axes: dict[str, list[Device]] = {}
        self._assets = Assets()
        self._readings: Fields | None = None
        self._is_described = False
        #: Its writer's file can be read only once it is closed.
        self._closes_each_count = False

    def measures(self) -> dict[str, str | None]:
        """The field for each of its names in the lab. None for one that it has yet to tell of."""
        device = self._device
        promised = self._setups.get(device.name, Setup()).fields
        measures: dict[str, str | None] = {device.name: None}
        measures.update({name_of(device, field): None for field in promised})
        measures.update({name_of(device, field): field for field in measurable(self.fields)})
        return {**measures, device.name: self.main}

    def unit_of(self, field: str | None) -> str:
        return str(self.fields.get(field or "", {}).get("units") or "")

    def image_field(self) -> str | None:
        ranked = [each for each in [self.main, *self.fields] if each]
        return next((each for each in ranked if len(dimensions_of(self.fields[each])) > 1), None)

    def note_staging(self) -> None:
        self._assets = Assets()
        self._is_described = False

    def note_count(self) -> None:
        """Its documents are taken even if nobody reads it, or they would pile up."""
        self._readings = None
        self._assets.take(self._device.documents())

    def read(self, name: str) -> Reading | Spectrum | Image:
        self._read_all()
        if name not in self._measures or (field := self._measures[name]) is None:
            known = [each for each, field in self._measures.items() if field]
            raise RuntimeError(f"the count gave only {', '.join(known) or 'text'}.")
        return self._count_of(field, self._sample(field))

    def read_picture(self) -> Reading | Spectrum | Image:
        """Even if the main field is a number, such as the picture's total."""
        self._read_all()
        field = self.image_field()
        return self._count_of(field, self._sample(field)) if field else self.read(self._device.name)

    def _expected_fields(self) -> Fields:
        """A detector that writes files describes its picture only once it has opened one."""
        device = self._device
        size = [Readback(each).read().value for each in size_signals(device)]
        if device.is_a("ophyd_async.StandardDetector"):
            hinted = hints_of(device)
            return {name: {"shape": size if name == device["name"] else []} for name in hinted}

        has_picture = device.is_a("ophyd.SingleTrigger") or self._plugin
        picture = {self._picture: {"shape": size or [0, 0]}} if has_picture else {}
        return {**picture, **device.fields("describe")}

    def _read_all(self) -> Fields:
        if self._readings is None:
            self._readings = self._device.fields("read")
        if not self._is_described:
            self._learn(self._device.fields("describe"))
        return self._readings

    def _learn(self, described: Fields) -> None:
        """The main field stays as it was, so that a name means one thing throughout."""

        def units() -> dict[str, str]:
            return {name: self.unit_of(field) for name, field in self.measures().items()}

        before = units()
        self.fields = {**self.fields, **described}
        if self.main not in described:
            self.main = main_field(self._device, self.fields, self._count_time)

        self._measures, self._signals, self._is_described = self.measures(), {}, True
        if units() != before:
            self._on_change()

    def _sample(self, field: str) -> Sample:
        readings = self._read_all()
        if self._plugin and field == self._picture:
            return Sample(picture_in(self._plugin))
        if field in self._assets:
            return Sample(self._load(field))
        if field not in readings:
            raise RuntimeError(f"the count gave no {field}.")

        if field not in self._signals:
            self._signals[field] = list(filter(None, [signal_named(self._device, field)]))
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
        for name, setup in self._setups.items():
            if setup.axis and self._measures.get(name) == field:
                return setup.axis(length)

        if field not in self._axes:
            self._axes[field] = own_axes(self._device, field, self.fields[field])
        axes = map(axis_in, self._axes[field])
        return next((each for each in axes if each.values.shape == (length,)), None)
