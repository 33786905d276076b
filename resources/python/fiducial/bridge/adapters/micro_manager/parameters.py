"""Names all that a configuration offers, and works out which parameters change which others."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

import pymmcore

from ...contract import Context, InputError, Parameter, Value
from .config_file import SYSTEM, Groups
from .devices import CORE, Key, Setting
from .light import AUTOSHUTTER, STATES
from .settings import Group, Presets, Settings, number_in, state_device
from .stages import XYStage, autofocus_parameters, focus_label, linear_stage

#: Stands for all that is known of a device's position, whichever property sets it.
POSITION = ""

#: Kept for their roles, also where no device has the role.
RESERVED = ("x", "y", "z", "exposure", "shutter")

#: A group or a property of one of these names takes the place of ours.
REPLACEABLE = ("binning", "region", "focusOffset", "focusLock")


class Parameters:
    def __init__(self, settings: Settings, context: Context) -> None:
        self._settings = settings
        self._devices = settings.devices
        self._core = settings.devices.core
        self._context = context
        self._all: dict[str, Parameter] = {}
        #: The properties whose value each is.
        self._properties: dict[str, set[Key]] = {}
        #: What each may set. Two that share any of it change each other.
        self._keys: dict[str, set[Key]] = {}
        self._presets: dict[str, Presets] = {}
        self._linear: dict[str, str] = {}

    def add_roles(self, camera: Mapping[str, Parameter]) -> None:
        devices, core, light = self._devices, self._core, self._settings.light
        if label := core.getXYStageDevice():
            self._add_xy(label, "")
        if focus := focus_label(devices):
            self._add_linear(focus, "z")

        cameras = devices.of_type(pymmcore.CameraDevice)
        for name, parameter in camera.items():
            changing = "Exposure" if name == "exposure" else "Binning"  # A region is in its pixels.
            self._add(name, parameter, [(label, changing) for label in cameras])

        if light.in_role:
            self._add("shutter", light.shutter(), [(label, "State") for label in light.in_role])
            self._add("autoshutter", self._settings.autoshutter(), [AUTOSHUTTER])
        if core.getAutoFocusDevice():
            for name, parameter in autofocus_parameters(devices).items():
                self._add(name, parameter, [])

    def add_groups(self, groups: Groups) -> None:
        for name, presets in groups.items():
            group = Group(self._settings, name, presets)
            given = name if name in REPLACEABLE else self._free(name, "group")
            self._add(given, group.parameter(), group.keys)
            if not group.is_slider:
                self._presets[given] = presets

    def add_properties(self, properties: Mapping[str, str]) -> None:
        for name, text in properties.items():
            key = self._key_in(text)
            if (name, key) == ("autoshutter", AUTOSHUTTER) and name in self._all:
                continue
            if name in self._all and name not in REPLACEABLE:
                raise InputError(f"properties: the name {name} is taken. Choose another.")
            if key[1] == "Position" and key[0] in self._linear:
                raise InputError(f"properties: {text} is the parameter {self._linear[key[0]]}.")
            self._add(name, self._settings.property(key), [key])

    def add_other_devices(self, groups: Groups) -> None:
        """Stages, shutters and wheels that nothing else gives a way to move."""
        devices, core = self._devices, self._core
        for label in devices.of_type(pymmcore.XYStageDevice):
            if label != core.getXYStageDevice():
                self._add_xy(label, f"{label}_")
        for label in devices.of_type(pymmcore.StageDevice):
            if label not in self._linear:
                self._add_linear(label, self._free(label, "stage"))
        for label in self._settings.light.others:
            shutter = self._settings.light.shutter(label)
            self._add(self._free(label, "shutter"), shutter, [(label, "State")])

        chosen = [it for name, each in groups.items() if name != SYSTEM for it in each.values()]
        grouped = {self._place_of(setting.key) for preset in chosen for setting in preset}
        for label in devices.of_type(pymmcore.StateDevice):
            if (label, POSITION) not in grouped and devices.has((label, "State")):
                wheel = state_device(self._settings, label)
                self._add(self._free(label, "device"), wheel, [(label, "State")])

        has_choice = len(devices.of_type(pymmcore.CameraDevice)) > 1
        if has_choice and (CORE, "Camera") not in grouped:
            key = CORE, "Camera"
            cameras = devices.of_type(pymmcore.CameraDevice)
            choice = replace(
                self._settings.property(key), description="The camera in use", choices=cameras
            )
            self._add(self._free("camera", "device"), choice, [key])

    def finished(self) -> dict[str, Parameter]:
        """In the order in which one call sets them: a preset first, so that it undoes nothing."""
        first = [name for name in self._presets if name == SYSTEM] + list(self._presets)
        names = dict.fromkeys([*first, *self._all])
        return {it: replace(self._all[it], also_changes=self._changed_by(it)) for it in names}

    def _add(self, name: str, parameter: Parameter, keys: Iterable[Key]) -> str:
        self._all[name] = parameter
        self._properties[name] = set(keys)
        self._keys[name] = {self._place_of(key) for key in self._properties[name]}
        return name

    def _add_xy(self, label: str, prefix: str) -> None:
        stage = XYStage(self._devices, label)
        for index, axis in enumerate("xy"):
            name = self._free(f"{prefix}{axis}", "stage")
            self._add(name, stage.axis(index), [])
            self._keys[name] = {(label, axis), *self._behind(label)}

    def _add_linear(self, label: str, name: str) -> None:
        stage = linear_stage(self._devices, label, self._context.name, is_focus=name == "z")
        self._linear[label] = self._add(name, stage, [(label, "Position")])
        self._keys[name] |= self._behind(label)

    def _behind(self, label: str) -> set[Key]:
        """The positions of the stages that a virtual one is made of."""
        stages = filter(self._devices.is_stage, self._devices.parts_of(label))
        return {(stage, part) for stage in stages for part in (POSITION, "x", "y")}

    def _free(self, name: str, kind: str) -> str:
        is_reserved = kind != "stage" and name in RESERVED
        given = name
        while given in self._all or (is_reserved and given == name):
            given = f"{given}_{kind}"
        if given != name:
            self._context.log(f"The {kind} {name} is {self._context.name}.{given}.")
        return given

    def _place_of(self, key: Key) -> Key:
        """Any property of a stage may move it, for all that the core can tell."""
        label, name = key
        is_position = name in ("State", "Label") or self._devices.is_stage(label)
        return (label, POSITION) if is_position else key

    def _changed_by(self, name: str) -> dict[str, dict[str, Value]]:
        keys = self._keys[name]
        keys = keys | {(label, axis) for label, part in keys if part == POSITION for axis in "xy"}
        if (CORE, "Camera") in keys:
            keys |= {key for each in ("exposure", "region") for key in self._keys.get(each, ())}
        others = [it for it, theirs in self._keys.items() if it != name and keys & theirs]
        return {other: self._targets(self._presets.get(name, {}), other) for other in others}

    def _targets(self, presets: Presets, other: str) -> dict[str, Value]:
        """Where each preset is known to put another parameter."""
        found = {name: self._target(settings, other) for name, settings in presets.items()}
        return {name: target for name, target in found.items() if target is not None}

    def _target(self, settings: Iterable[Setting], other: str) -> Value | None:
        value = next((it.value for it in settings if it.key in self._properties[other]), None)
        parameter = self._all[other]
        if value is None or other in self._presets:
            return None
        if parameter.choices == STATES:
            return {"0": "closed", "1": "open"}.get(value)
        return number_in(value) if parameter.kind == "number" else None

    def _key_in(self, text: str) -> Key:
        """A label and a property's name may each hold dots."""
        core = self._core
        labels = [label for label in core.getLoadedDevices() if text.startswith(f"{label}.")]
        known = {
            f"{label}.{name}": (label, name)
            for label in labels or core.getLoadedDevices()
            for name in core.getDevicePropertyNames(label)
        }
        if text in known:
            return known[text]

        nearest = get_close_matches(text, known, 1)
        advice = f"Did you mean {nearest[0]}?" if nearest else "Write it as DEVICE.PROPERTY."
        raise InputError(f"properties: no device has the property {text}. {advice}")
