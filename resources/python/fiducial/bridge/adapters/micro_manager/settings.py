"""Sets properties, one or a preset's worth, and offers config groups as parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pymmcore

from ...contract import Operation, Parameter, Value
from .devices import CORE, Devices, Key, Setting, property_parameter
from .exposures import Exposures
from .light import AUTOSHUTTER, Light

#: What a group reads while its devices match none of its presets.
NO_PRESET = "(none)"

Presets = Mapping[str, Sequence[Setting]]


class Settings:
    def __init__(self, devices: Devices, light: Light, exposures: Exposures) -> None:
        self.devices = devices
        self.light = light
        self._exposures = exposures

    def get(self, key: Key) -> str:
        if key == AUTOSHUTTER:
            return self.light.get_autoshutter()
        return self.devices.core.getProperty(*key)

    def apply(self, settings: Sequence[Setting], operation: Operation) -> None:
        labels = list(dict.fromkeys(each.label for each in settings))
        needs_camera = any(map(self._is_cameras, settings))
        pause = self._exposures.idle if needs_camera else self._exposures.between_live_frames

        with pause(operation):
            self._send_all(settings, operation)
            self.devices.wait(labels, operation)

    def property(self, key: Key) -> Parameter:
        return property_parameter(self.devices, key, self.get, self.apply)

    def autoshutter(self) -> Parameter:
        def write(target: Value, operation: Operation) -> None:
            self.light.mode = str(target)
            with self._exposures.between_live_frames(operation):
                pass

        return Parameter(
            description=(
                "Whether each exposure opens the shutter. The safe state leaves it blocked, which "
                "is off with images refused while the shutter is closed"
            ),
            kind="choice",
            choices=("on", "off", "blocked"),
            read=lambda: self.light.mode,
            write=write,
        )

    def _send_all(self, settings: Sequence[Setting], operation: Operation) -> None:
        """As the core does, it tries again what may have failed for want of a later setting."""
        while settings:
            failures = {}
            for setting in settings:
                operation.check()
                try:
                    self._send(setting)
                except RuntimeError as error:
                    failures[setting] = f"{setting.label}: {error}"
            if len(failures) == len(settings):
                raise RuntimeError(" ".join(failures.values()))
            settings = list(failures)

    def _send(self, setting: Setting) -> None:
        if setting.key == AUTOSHUTTER:
            self.light.set_autoshutter(setting.value)
        else:
            self.devices.send(setting)
            self.light.note(setting)

    def _is_cameras(self, setting: Setting) -> bool:
        is_camera = self.devices.type_of(setting.label) == pymmcore.CameraDevice
        return is_camera or setting.key == (CORE, "Camera")


class Group:
    """The core's own match compares text, so that for it an exposure of 10 is not 10.0000."""

    def __init__(self, settings: Settings, name: str, presets: Presets) -> None:
        self._settings = settings
        self._name = name
        self._presets = presets
        self.keys = {setting.key for each in presets.values() for setting in each}
        self._missing = {key for key in self.keys if not settings.devices.has(key)}
        self._last_set: list[str] = []
        #: What a device made of a fraction that it was sent, as by rounding.
        self._rounded: dict[Setting, str] = {}

    @property
    def is_slider(self) -> bool:
        """Micro-Manager shows it so, and gives it one preset that nobody ever names."""
        devices, [key, *more] = self._settings.devices, self.keys
        if more or list(self._presets) != ["NewPreset"]:
            return False
        return devices.limits_of(key) is not None and not devices.is_stage(key[0])

    def parameter(self) -> Parameter:
        if self.is_slider:
            [key] = self.keys
            return self._settings.property(key)

        labels = ", ".join(sorted({label for label, _ in self.keys}))
        return Parameter(
            description=f"The config group {self._name}, which sets {labels}",
            kind="choice",
            choices=list(self._presets),
            read=self._read,
            write=self._write,
        )

    def _write(self, target: Value, operation: Operation) -> None:
        preset = self._presets[str(target)]
        self._settings.apply(preset, operation)
        self._last_set = [str(target)]

        core = self._settings.devices.core
        for setting in preset:
            if core.getPropertyType(*setting.key) == pymmcore.Float:
                self._rounded[setting] = self._settings.get(setting.key)

    def _read(self) -> str:
        state: dict[Key, str] = {}

        def holds(setting: Setting) -> bool:
            if setting.key == AUTOSHUTTER and self._settings.light.is_blocked:
                return True
            if setting.key in self._missing:
                return False
            if setting.key not in state:
                state[setting.key] = self._settings.get(setting.key)
            now = state[setting.key]
            return now == self._rounded.get(setting) or _is_same(now, setting.value)

        names = [*self._last_set, *self._presets]
        return next((name for name in names if all(map(holds, self._presets[name]))), NO_PRESET)


def state_device(settings: Settings, label: str) -> Parameter:
    if not settings.devices.has((label, "Label")):
        return settings.property((label, "State"))
    return replace(
        settings.property((label, "Label")),
        description=f"The position of {label}",
        choices=settings.devices.core.getStateLabels(label),
    )


def number_in(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _is_same(a: str, b: str) -> bool:
    return a == b or (number_in(a) is not None and number_in(a) == number_in(b))
