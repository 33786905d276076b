"""Stages, and the hardware autofocus that may be driving one."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

import pymmcore

from ...contract import InputError, Json, Operation, Parameter, Servo, Stopped, Tool, Value
from .devices import Devices

#: The core tells nothing of a stage's precision. These suit common motors, in um.
XY_TOLERANCE, Z_TOLERANCE = 0.5, 0.1
LONGEST_MOVE_S = 600


def halt(devices: Devices, label: str) -> None:
    """Many stages have no stop, which matters only while they move."""
    try:
        devices.core.stop(label)
    except RuntimeError:
        if devices.core.deviceBusy(label):
            raise


def _arrive(devices: Devices, label: str, operation: Operation) -> None:
    try:
        devices.wait([label], operation)
    except Stopped:
        halt(devices, label)  # Stop may have got there just before the move did.
        raise


class XYStage:
    """The core moves both axes at once, so a move along one must say where the other belongs."""

    def __init__(self, devices: Devices, label: str) -> None:
        self._devices = devices
        self._label = label
        self._targets: list[float] | None = None
        self._sending = threading.Lock()
        self._moves: list[Operation] = []

    def axis(self, index: int) -> Parameter:
        return Parameter(
            description=f"The stage {self._label}, along {'xy'[index]}",
            unit="um",
            tolerance=XY_TOLERANCE,
            timeout_s=LONGEST_MOVE_S,
            read=lambda: _tidy(self._devices.core.getXYPosition(self._label)[index]),
            write=lambda target, operation: self._move(index, float(target), operation),
        )

    def _move(self, index: int, target: float, operation: Operation) -> None:
        with self._sending:
            targets = self._where_it_belongs()
            targets[index] = target
            operation.check()
            self._devices.core.setXYPosition(self._label, *targets)
            self._targets = targets
            self._moves.append(operation)
        try:
            _arrive(self._devices, self._label, operation)
        finally:
            self._moves.remove(operation)

    def _where_it_belongs(self) -> list[float]:
        """To send each readback as the next target would let the idle axis creep."""
        if self._targets and any(not move.stopped.is_set() for move in self._moves):
            return list(self._targets)

        present = self._devices.core.getXYPosition(self._label)
        pairs = zip(present, self._targets or present, strict=True)
        return [last if abs(now - last) <= XY_TOLERANCE else now for now, last in pairs]


def linear_stage(devices: Devices, label: str, instrument: str, is_focus: bool) -> Parameter:
    core = devices.core
    has_servo = is_focus and bool(core.getAutoFocusDevice())
    has_servo = has_servo and not core.isContinuousFocusDrive(label)

    def write(target: Value, operation: Operation) -> None:
        if has_servo and core.isContinuousFocusEnabled():
            raise InputError(
                f"Continuous focus is holding {instrument}.z. Set {instrument}.continuousFocus "
                "to off first, or change its offset."
            )
        operation.check()
        core.setPosition(label, float(target))
        _arrive(devices, label, operation)

    directions = {1: ". Higher is toward the sample", -1: ". Higher is away from the sample"}
    direction = directions.get(core.getFocusDirection(label), "")
    return Parameter(
        description=f"The {'focus ' if is_focus else ''}stage {label}{direction}",
        unit="um",
        tolerance=Z_TOLERANCE,
        timeout_s=LONGEST_MOVE_S,
        read=lambda: _tidy(core.getPosition(label)),
        write=write,
        servo=Servo("continuousFocus", on="on", safe="off") if has_servo else None,
    )


def focus_label(devices: Devices) -> str:
    """The core gives that role to no stage by itself."""
    stages = devices.of_type(pymmcore.StageDevice)
    return devices.core.getFocusDevice() or (stages[0] if len(stages) == 1 else "")


def autofocus_parameters(devices: Devices) -> dict[str, Parameter]:
    core = devices.core
    label = core.getAutoFocusDevice()

    def waiting(send: Callable[[Value], None]) -> Callable[[Value, Operation], None]:
        def write(target: Value, operation: Operation) -> None:
            send(target)
            devices.wait([label], operation)

        return write

    def lock() -> str:
        if not core.isContinuousFocusEnabled():
            return "off"
        return "locked" if core.isContinuousFocusLocked() else "searching"

    parameters = {
        "continuousFocus": Parameter(
            description=f"Whether {label} holds the focus by itself",
            kind="choice",
            choices=("off", "on"),
            read=lambda: "on" if core.isContinuousFocusEnabled() else "off",
            write=waiting(lambda target: core.enableContinuousFocus(target == "on")),
        ),
        "focusLock": Parameter(
            description="Whether continuous focus has found the sample",
            kind="choice",
            choices=("off", "searching", "locked"),
            read=lock,
        ),
    }
    with suppress(RuntimeError):  # Not every one has an offset.
        core.getAutoFocusOffset()
        parameters["focusOffset"] = Parameter(
            description=f"The offset at which {label} focuses, in its own units",
            read=core.getAutoFocusOffset,
            write=waiting(lambda target: core.setAutoFocusOffset(float(target))),
        )
    return parameters


def full_focus_tool(devices: Devices, focus: str) -> Tool:
    core = devices.core
    label = core.getAutoFocusDevice()

    def run(_input: Mapping[str, Json], operation: Operation) -> Json:
        core.fullFocus()
        devices.wait([label], operation)
        if not focus:
            return {}
        _arrive(devices, focus, operation)
        return {"z": _tidy(core.getPosition(focus))}

    return Tool(
        name="full_focus",
        description=f"Focuses once with the hardware autofocus {label}, and takes no image.",
        run=run,
        moves=["z"] if focus else [],
    )


def _tidy(position: float) -> float:
    """Steps times a step size leave noise in the last digits, and a mirrored zero is -0."""
    return round(position, 6) + 0.0
