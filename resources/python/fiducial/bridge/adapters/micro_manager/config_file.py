"""Loads a .cfg line by line, since the core's own loader would also send System/Startup."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pymmcore

from ...contract import InputError
from .devices import CORE, Devices, Setting

SYSTEM, STARTUP = "System", "Startup"
INITIALISE = "Property,Core,Initialize,1"

#: Group, preset, and the settings in the file's order.
Groups = dict[str, dict[str, list[Setting]]]

#: The fields of each command. A value in brackets is left out where it is empty.
FORMS = {
    "Device": "LABEL,ADAPTER,DEVICE",
    "Parent": "LABEL,HUB",
    "Property": "LABEL,PROPERTY,[VALUE]",
    "Delay": "LABEL,MILLISECONDS",
    "FocusDirection": "LABEL,SIGN",
    "Label": "LABEL,POSITION,NAME",
    "ConfigGroup": "GROUP,PRESET,LABEL,PROPERTY,[VALUE]",
    "ConfigPixelSize": "PRESET,LABEL,PROPERTY,VALUE",
    "PixelSize_um": "PRESET,SIZE",
    "PixelSizeAffine": "PRESET,A,B,C,D,E,F",
}

#: Commands of older versions, and of oblique light sheets, which change nothing here.
PASSED_OVER = re.compile(r"Config|Equipment|ImageSynchro|PixelSize(Angle_d.dz|OptimalZ_Um)")

#: They say which way the axes run. Limits would mean another place if these came later.
ORIENTATION = re.compile(r"Transpose(MirrorX|MirrorY|XY|Correction)")
PACE = re.compile(r"speed|velocity|acceleration", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    place: str
    text: str
    command: str
    fields: Sequence[str]

    def mistake(self, why: str) -> InputError:
        return InputError(f"{self.place} ({self.text}): {why}")


def read_lines(path: Path) -> list[Line]:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        why = f"{path} can't be read: {error.strerror}."
        raise InputError(f"{why} Give `config` the path of a Micro-Manager .cfg file.") from None
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.")

    rows = [row.lstrip() for row in text.split("\n")]
    lines = [
        _parse(f"{path.name}, line {number}", row)
        for number, row in enumerate(rows, 1)
        if row and not row.startswith("#")
    ]
    if not any(line.command == "Device" for line in lines):
        why = f"{path} names no device."
        raise InputError(f"{why} Make one with Micro-Manager's Hardware Configuration Wizard.")
    return lines


def _parse(place: str, row: str) -> Line:
    command, *fields = [field for field in row.split(",") if field] or [row]
    line = Line(place, row.rstrip(), command, fields)
    if PASSED_OVER.fullmatch(command) or (command == "ConfigGroup" and len(fields) == 1):
        return Line(place, row, "", ())
    if command not in FORMS:
        raise line.mistake(f"Begin it with one of {', '.join(FORMS)}, or with # for a comment.")

    form = FORMS[command].split(",")
    if form[-1].startswith("[") and len(fields) == len(form) - 1:
        fields.append("")
    if len(fields) != len(form):
        raise line.mistake(f"Write it as {command},{FORMS[command]}, with no other comma.")
    return line


def adapters_in(lines: Sequence[Line]) -> set[str]:
    return {line.fields[1] for line in lines if line.command == "Device"}


def load(devices: Devices, lines: Sequence[Line]) -> Groups:
    """What a line would move or switch on joins System/Startup, which is not sent."""
    loader = _Loader(devices)
    for line in lines:
        loader.take(line)
    return loader.finish()


class _Loader:
    def __init__(self, devices: Devices) -> None:
        self._devices = devices
        self._core = devices.core
        self._groups: Groups = {}
        self._held_back: list[Setting] = []
        self._conventions: list[Line] = []
        self._is_initialised = False

    def take(self, line: Line) -> None:
        if line.text == INITIALISE:
            self._initialise()
            return
        try:
            self._carry_out(line)
        except ValueError:
            raise line.mistake("A number in it is not one. Write it like 0.5.") from None
        except RuntimeError as error:
            remedy = "Mend the line, or run Micro-Manager's Hardware Configuration Wizard again."
            raise line.mistake(f"{_sentence(error)} {remedy}") from None

    def finish(self) -> Groups:
        if not self._is_initialised:
            raise InputError(f"The configuration lacks the line {INITIALISE}.")
        for line in self._conventions:
            self.take(line)
        if self._held_back:
            startup = self._groups.setdefault(SYSTEM, {}).setdefault(STARTUP, [])
            startup[:0] = [it for it in self._held_back if all(it.key != s.key for s in startup)]
        return self._groups

    def _carry_out(self, line: Line) -> None:
        core = self._core
        match [line.command, *self._as_meant(line.fields)]:
            case ["Device", label, adapter, name]:
                core.loadDevice(label, adapter, name)
            case ["Parent", label, hub]:
                core.setParentLabel(label, hub)
            case ["Property", label, name, value]:
                self._set(Setting(label, name, value))
            case ["Delay", label, milliseconds]:
                core.setDeviceDelayMs(label, float(milliseconds))
            case ["FocusDirection", label, sign]:
                core.setFocusDirection(label, int(sign))
            case ["Label", label, position, name]:
                core.defineStateLabel(label, int(position), name)
            case ["ConfigGroup", group, preset, label, name, value]:
                self._define(line, group, preset, Setting(label, name, value))
            case ["ConfigPixelSize", preset, label, name, value]:
                core.definePixelSizeConfig(preset, label, name, value)
            case ["PixelSize_um", preset, size]:
                core.setPixelSizeUm(preset, float(size))
            case ["PixelSizeAffine", preset, *numbers]:
                core.setPixelSizeAffine(preset, [float(each) for each in numbers])

    def _as_meant(self, fields: Sequence[str]) -> Sequence[str]:
        """A space at the end of a line is a slip, unless a label or an allowed value has it."""
        if not fields or fields[-1] == fields[-1].rstrip():
            return fields

        *others, last = fields
        known: list[str] = list(self._core.getLoadedDevices())
        if len(others) >= 2 and self._devices.has((others[-2], others[-1])):
            known += self._core.getAllowedPropertyValues(others[-2], others[-1])
        return [*others, last if last in known else last.rstrip()]

    def _initialise(self) -> None:
        """A device that is off is no mistake in the file, so the operator can try again."""
        try:
            self._core.setProperty(CORE, "Initialize", "1")
        except RuntimeError as error:
            raise RuntimeError(
                f"{_sentence(error)} See that the device is on and plugged in, and that no other "
                "program has it, such as Micro-Manager itself."
            ) from None
        self._is_initialised = True

    def _set(self, setting: Setting) -> None:
        if self._is_initialised and not self._moves_nothing(setting):
            self._held_back.append(setting)
            return

        # If the shutter that had the role was open, the core would open this one.
        if setting.key == (CORE, "Shutter") and setting.value != self._core.getShutterDevice():
            self._core.setShutterDevice("")
        self._devices.send(setting)

    def _moves_nothing(self, setting: Setting) -> bool:
        label, name = setting.key
        if label == CORE or self._is_convention(setting):
            return True
        if self._devices.is_stage(label):
            return PACE.search(name) is not None
        return self._core.getDeviceType(label) == pymmcore.CameraDevice

    def _is_convention(self, setting: Setting) -> bool:
        """Which device plays which part, or which way an axis runs."""
        label, name = setting.key
        is_role = label == CORE and name not in ("Initialize", "ChannelGroup")
        return is_role or bool(ORIENTATION.fullmatch(name)) or self._devices.is_wiring(setting)

    def _define(self, line: Line, group: str, preset: str, setting: Setting) -> None:
        settings = self._groups.setdefault(group, {}).setdefault(preset, [])
        settings[:] = [*(each for each in settings if each.key != setting.key), setting]

        # The core would send System/Shutdown by itself as it ends.
        if group != SYSTEM:
            self._core.defineConfig(group, preset, *setting)
        elif preset == STARTUP and self._is_convention(setting):
            self._conventions.append(Line(line.place, line.text, "Property", setting))


def _sentence(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") + "."
