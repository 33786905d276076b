"""Where a value is read from, and whether it can be trusted."""

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import cast

from .device import Device, Fields
from .pseudo import reals_of

#: EPICS's INVALID, and Bluesky's word for it. A lesser alarm is about a value that is true.
INVALID = (3, -1)


@dataclass(frozen=True)
class Sample:
    value: object
    is_valid: bool = True
    #: In s since 1970, by the server's clock.
    at: float = 0.0


def sample_of(reading: Mapping[str, object], signals: Sequence[Device]) -> Sample:
    """ophyd keeps the alarm on the signals from which a reading came, and ophyd-async in it."""
    is_valid = reading.get("alarm_severity") not in INVALID and all(map(_is_sound, signals))
    return Sample(reading["value"], is_valid, cast(float, reading.get("timestamp") or 0.0))


def _is_sound(signal: Device) -> bool:
    if signal.is_async:
        return True
    metadata = signal["metadata"]
    severity = metadata.get("severity") if isinstance(metadata, dict) else None
    return signal["connected"] is not False and severity not in INVALID


def hints_of(device: Device) -> list[str]:
    hints = device["hints"]
    return list(hints.get("fields", ())) if isinstance(hints, Mapping) else []


def signal_named(device: Device, field: str) -> Device | None:
    return next((each for each in device.walk() if each.is_signal and each["name"] == field), None)


class Readback:
    """A signal's value, or where a positioner is. That is never its setpoint, if it has more."""

    def __init__(self, device: Device) -> None:
        #: What is asked for the value.
        self.device = device.child("user_readback", "readback") or device
        self._field = None if self.device.is_signal else _position_field(self.device)
        if self._field and (signal := signal_named(self.device, self._field)) and signal.address:
            self.device, self._field = signal, None

        self._behind: list[Device] = [
            *(Readback(it).device for it in reals_of(device)),
            self.device,
        ]

    def describe(self) -> Mapping[str, object]:
        """ophyd can't describe every value that it can read."""
        with suppress(ValueError, KeyError, StopIteration):
            return self._own(self.device.fields("describe"))
        return {}

    def read(self) -> Sample:
        for each in self._behind:
            if each.address and each["connected"] is False:
                raise ConnectionError(f"{each.address} is not connected.")
        return sample_of(self._reading(), self._behind)

    def _reading(self) -> Mapping[str, object]:
        """A monitor's last value may be from before the move's end, or within a deadband."""
        device = self.device
        if device.is_a("ophyd_async.SignalR"):
            return self._own(cast(Fields, device.call("read", cached=False)))
        if device.is_a("ophyd.EpicsSignalBase") and device.inherits("get", "EpicsSignalBase"):
            value = device.call("get", use_monitor=False)
            return {"value": value, "timestamp": device["timestamp"]}
        if device.is_signal or self._field:
            return self._own(device.fields("read"))
        if device.can("locate"):
            return {"value": cast(Mapping[str, object], device.call("locate"))["readback"]}
        return {"value": operator.attrgetter("position")(device.source)}

    def _own(self, fields: Fields) -> Mapping[str, object]:
        return fields[self._field] if self._field else next(iter(fields.values()))


def _position_field(device: Device) -> str | None:
    """None where `locate` or `position` is the better guide."""
    fields = list(device.fields("describe"))
    if device["name"] in fields:
        return str(device["name"])
    if device.can("locate") or device["position"] is not None:
        return None

    ranked = [*hints_of(device), *fields]
    measured = [each for each in ranked if "setpoint" not in each.lower()]
    if not ranked:
        raise RuntimeError("It has nothing to read.")
    return (measured or ranked)[0]
