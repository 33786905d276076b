"""The core, with waits that Stop can end, and properties as parameters."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import pymmcore

from ...contract import InputError, Operation, Parameter, Value

CORE = "Core"
STAGES = (pymmcore.XYStageDevice, pymmcore.StageDevice)

#: The adapter whose devices are made of other devices.
VIRTUAL = "Utilities"

#: A device's label, and the name of one of its properties.
Key = tuple[str, str]

FIRST_POLL_S, LONGEST_POLL_S = 0.001, 0.01

#: A property of the type Float keeps four decimals.
FLOAT_RESOLUTION = 1e-4


class Setting(NamedTuple):
    label: str
    name: str
    value: str

    @property
    def key(self) -> Key:
        return self.label, self.name


class Devices:
    def __init__(self) -> None:
        self.core = pymmcore.CMMCore()

    def of_type(self, *kinds: int) -> list[str]:
        return [label for kind in kinds for label in self.core.getLoadedDevicesOfType(kind)]

    def type_of(self, label: str) -> int | None:
        is_loaded = label in self.core.getLoadedDevices()
        return self.core.getDeviceType(label) if is_loaded else None

    def is_stage(self, label: str) -> bool:
        return self.type_of(label) in STAGES

    def has(self, key: Key) -> bool:
        return self.type_of(key[0]) is not None and self.core.hasProperty(*key)

    def parts_of(self, label: str) -> list[str]:
        """The devices that a virtual one is made of, such as a Multi Shutter's."""
        core = self.core
        if core.getDeviceLibrary(label) != VIRTUAL:
            return []
        values = [core.getProperty(label, name) for name in core.getDevicePropertyNames(label)]
        return [each for each in values if each != label and self.type_of(each) is not None]

    def is_wiring(self, setting: Setting) -> bool:
        """Whether it tells a virtual device what it is made of."""
        is_loaded = None not in map(self.type_of, (setting.label, setting.value))
        return is_loaded and self.core.getDeviceLibrary(setting.label) == VIRTUAL

    def send(self, setting: Setting) -> None:
        """A virtual shutter opens its old part as it is wired, even to the same one."""
        if not self.is_wiring(setting) or self.core.getProperty(*setting.key) != setting.value:
            self.core.setProperty(*setting)

    def wait(self, labels: Iterable[str], operation: Operation) -> None:
        """The core's own wait gives up after 5 s, and can't be interrupted."""
        pause = FIRST_POLL_S
        for label in labels:
            while self.core.deviceBusy(label):
                operation.stopped.wait(pause)
                operation.check()
                pause = min(pause * 1.5, LONGEST_POLL_S)

    def limits_of(self, key: Key) -> tuple[float, float] | None:
        if not self.has(key) or not self.core.hasPropertyLimits(*key):
            return None
        return self.core.getPropertyLowerLimit(*key), self.core.getPropertyUpperLimit(*key)


def property_parameter(
    devices: Devices,
    key: Key,
    get: Callable[[Key], str],
    apply: Callable[[list[Setting], Operation], None],
) -> Parameter:
    """A number where the property is one, or else a choice of its allowed values, or a text."""
    core = devices.core
    kind, allowed = core.getPropertyType(*key), core.getAllowedPropertyValues(*key)
    is_whole = kind == pymmcore.Integer
    description = f"The property {key[1]} of {key[0]}"
    is_fixed = core.isPropertyReadOnly(*key) or core.isPropertyPreInit(*key)

    def write(target: Value, operation: Operation) -> None:
        text = target if isinstance(target, str) else _spelt(target, key, is_whole, allowed)
        apply([Setting(*key, text)], operation)

    if not is_whole and kind != pymmcore.Float:
        return Parameter(
            description=description,
            kind="choice" if allowed else "text",
            choices=allowed,
            read=lambda: get(key),
            write=None if is_fixed else write,
        )
    return Parameter(
        description=f"{description}: {_listed(allowed)}" if allowed else description,
        limits=devices.limits_of(key),
        resolution=None if is_whole else FLOAT_RESOLUTION,
        read=lambda: float(get(key)),
        write=None if is_fixed else write,
    )


def _spelt(number: float, key: Key, is_whole: bool, allowed: Iterable[str]) -> str:
    """The core compares allowed values as text, and would cut the fraction off an integer."""
    spellings = {float(each): each for each in allowed}
    if number in spellings:
        return spellings[number]
    if spellings:
        raise InputError(f"{'.'.join(key)} can be {_listed(spellings.values())}.")
    if is_whole and number != int(number):
        raise InputError(f"{'.'.join(key)} takes a whole number.")
    return str(int(number)) if is_whole else repr(float(number))


def _listed(numbers: Iterable[str]) -> str:
    return ", ".join(sorted(numbers, key=float))
