"""A positioner or a signal, as a parameter."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import cast

from ...contract import InputError, Operation, Parameter, Reading, Value
from ...failures import text_of
from .device import Device, Ending
from .link import Link
from .motion import Motion, halter, has_no_reason, stoppable_in
from .pseudo import drop_old_targets, real_targets, reals_of
from .readback import Readback
from .traits import Inspector, Traits, has_own_readback

#: How long a set may take before it is in doubt, as with the `epics` driver.
NUMBER_TIMEOUT_S = 600

#: The time between the readings that show whether a stopped positioner is at rest.
REST_S = 0.06

#: Channel Access has no wider integer.
LONG_RANGE = (-(2**31), 2**31 - 1)


class Control:
    def __init__(
        self, device: Device, link: Link, on_move: Callable[[Device], None] | None = None
    ) -> None:
        """Without `on_move`, it is only read."""
        self._device = device
        self._link = link
        self._on_move = on_move
        self._readback = Readback(device) if device.can("read") else None
        self._inspector = Inspector(device, self._readback)
        self._is_silent = False
        can_write = device.can("set") and device["write_access"] is not False
        self._is_writable = can_write and on_move is not None

        #: The last value, as the device gave it.
        self._held = self._readback.read().value if self._readback else _blank_of(device)
        self._has_value = self._readback is not None
        self._traits = self._inspector.traits(self._held)

        halt = halter(stoppable_in(device))
        is_drifting = (lambda: False) if device.is_signal else self._is_drifting
        self.motion = Motion(device, link, "moving", halt, is_drifting)

    def parameter(self, names: Mapping[int, str]) -> Parameter:
        """`names` has those of the instrument's parameters, by their objects' ids."""
        device, traits = self._device, self._traits
        source = self._readback.device if self._readback else device
        is_number = traits.kind == "number"
        reals = [names[id(each.source)] for each in reals_of(device) if id(each.source) in names]
        return Parameter(
            description=description_of(device),
            read=self._read,
            write=self._write if self._is_writable else None,
            kind=traits.kind,
            choices=list(dict.fromkeys(filter(None, traits.states))),
            unit=traits.unit,
            limits=traits.limits if self._is_writable else None,
            tolerance=traits.tolerance,
            resolution=traits.resolution,
            is_whole=traits.is_whole,
            max_bytes=traits.max_bytes,
            follows=device.is_signal and has_own_readback(device),
            also_changes={name: {} for name in reals},
            entailed=partial(real_targets, device, names=names) if reals else None,
            no_readback=self._readback is None,
            timeout_s=NUMBER_TIMEOUT_S if is_number else None,
            updated_at=self._updated_at if device.is_signal and source.address else None,
        )

    def refresh(self) -> bool:
        """Returns whether it is to be described anew. A silent one is asked only here."""
        if self._is_silent and not self._link.why_lost():
            self._sample()

        before = self._traits
        may_change = self._link.is_remote or self._device["limits"] is not None
        if self._is_writable and may_change and not self._is_silent and not self._link.why_lost():
            self._traits = self._inspector.traits(self._held)
        return self._traits != before

    def _read(self) -> Reading:
        try:
            is_valid = self._has_value if self._readback is None else self._is_fresh()
        except Exception as error:
            raise RuntimeError(f"{self._device.name} can't be read: {text_of(error)}") from error

        value = self._traits.shown(self._held)
        is_good = is_valid and not (isinstance(value, float) and math.isnan(value))
        return Reading(value, "good" if is_good else "stale")

    def _is_fresh(self) -> bool:
        try:
            return not self._is_silent and self._sample()
        except (ConnectionError, TimeoutError) as error:
            # To wait for it again at each reading would hold up every other.
            self._is_silent = isinstance(error, TimeoutError) and self._link.is_remote
            return False
        except Exception:
            if self._link.why_lost():
                return False
            raise

    def _sample(self) -> bool:
        sample = cast(Readback, self._readback).read()
        self._held, self._is_silent = sample.value, False
        return sample.is_valid

    def _updated_at(self) -> float:
        try:
            return cast(Readback, self._readback).read().at if not self._is_silent else 0.0
        except (ConnectionError, TimeoutError):
            return 0.0

    def _is_drifting(self) -> bool:
        """A Status may end at the word to stop, and a noisy readback is never quite still."""
        if self._device["moving"] is True:
            time.sleep(REST_S)
            return True
        if self._traits.kind != "number":
            return False

        places = []
        for _ in range(3):
            places.append(float(self._read().value))
            time.sleep(REST_S)
        first, middle, last = places
        is_one_way = (middle - first) * (last - middle) >= 0
        return is_one_way and abs(last - first) > (self._traits.resolution or 0)

    def _write(self, target: Value, operation: Operation) -> None:
        device = self._device
        value = self._traits.sent(target, self._held)
        self._check(value)
        if self._on_move and not device.is_signal:
            self._on_move(device)

        try:
            self.motion.carry_out(lambda: send(device, value), operation)
        except RuntimeError as error:
            cause = _cause_in(device) if has_no_reason(error.__cause__) else ""
            raise RuntimeError(cause or str(error)) from error
        if self._readback is None:
            self._held, self._has_value = value, True

    def _check(self, value: object) -> None:
        """ophyd-async would keep a put for a PV that is away, and send it when that is back."""
        device = self._device
        if self._link.is_remote and (why := self._link.why_lost()):
            raise RuntimeError(f"{device.name}: {why} Nothing was sent.")
        self._is_silent = False

        try:
            if self._link.is_remote and self._traits.kind == "number":
                _check_limits(value, self._inspector.traits(self._held))
                _check_mode(device)
            drop_old_targets(device)
            if device.can("check_value"):
                device.call("check_value", value)
        except Exception as error:
            reason = text_of(error).rstrip(".")
            raise InputError(f"{device.name} refuses it: {reason}. Nothing was sent.") from error


def description_of(device: Device) -> str:
    place = device.address or device["prefix"]
    kind = type(device.source).__name__
    return f"{kind} {place}" if place else f"{kind} {'.'.join(device.path)}"


def send(device: Device, value: object) -> Ending:
    """ophyd's `set` of a signal polls for an equal readback, and bars any other until it comes."""
    polls = device.inherits("set", "Signal", "EpicsSignal", "SynPeriodicSignal")
    is_plain = polls and device.inherits("_set_and_wait", "Signal") and not device["put_complete"]
    return device.start("put" if is_plain else "set", value)


def _blank_of(signal: Device) -> object:
    """Stands for the value of a signal that can only be written."""
    datatype = signal["datatype"]
    if hasattr(datatype, "__members__"):
        return next(iter(cast(Sequence[object], datatype)))
    return datatype() if callable(datatype) else math.nan


def _check_limits(value: object, now: Traits) -> None:
    """An IOC would clamp it without a word."""
    low, high = now.limits or (LONG_RANGE if now.is_whole else (-math.inf, math.inf))
    if isinstance(value, int | float) and not low <= value <= high:
        raise RuntimeError(f"{value:g} is outside its limits, now {low:g} to {high:g}")


def _check_mode(motor: Device) -> None:
    switch = motor.child("set_use_switch")
    if switch and Readback(switch).read().value in (1, "Set"):
        raise RuntimeError("its SET field is on, so a move would redefine its position")


def _cause_in(motor: Device) -> str:
    """ophyd's motor knows why it failed, and only logs that."""
    for end in ("high", "low"):
        switch = motor.child(f"{end}_limit_switch")
        if switch and Readback(switch).read().value == 1:
            return f"{motor.name} hit its {end} limit switch."
    if motor["user_readback.alarm_severity"]:
        alarm = (motor[f"user_readback.alarm_{each}.name"] for each in ("severity", "status"))
        return f"{motor.name} ended its move in an alarm: {' '.join(map(str, alarm))}."
    return ""
