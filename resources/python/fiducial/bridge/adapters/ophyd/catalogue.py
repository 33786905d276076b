"""Which of a module's objects are offered, as what, and under which names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from types import ModuleType

from ...contract import InputError
from .device import Device, is_device, member

#: Where ophyd's classes, and those that follow them, keep their count time.
COUNT_TIMES = (
    "count_time",
    "preset_time",
    "preset_real_time",
    "acquire_time",
    "exposure_time",
    "averaging_time",
    "integration_time",
    "cam.acquire_time",
    "driver.acquire_time",
)


def chosen_devices(module: ModuleType, names: Sequence[str] | None) -> list[Device]:
    """An object is offered under one name only, since limits on one would miss the other."""
    defined = defined_devices(module)
    public = [device.name for device in defined]
    if not public and not names:
        raise InputError(f"{member(module, '__file__')} defines no devices.")

    chosen: dict[int, Device] = {}
    for name in names or public:
        device = _look_up(module, name, public)
        first = chosen.setdefault(id(device.source), device)
        if first.name != device.name:
            raise InputError(f"In devices, {first.name} and {name} are the same device.")

    for device in [*defined, *chosen.values()]:
        _give_name(device)
    return list(chosen.values())


def defined_devices(module: ModuleType) -> list[Device]:
    """All that it makes public, each under its first name."""
    found: dict[int, Device] = {}
    for name, value in vars(module).items():
        if is_device(value) and not name.startswith("_"):
            found.setdefault(id(value), Device(value, (name,)))
    return list(found.values())


def _give_name(device: Device) -> None:
    """One of ophyd-async's has none until it is told, and its fields then have none either."""
    if device.is_a("ophyd_async.Device") and not device["name"] and device["parent"] is None:
        device.call("set_name", device.name)


def _look_up(module: ModuleType, name: str, known: list[str]) -> Device:
    """A part is named as in Python, or as it is offered: `stage.x` or `stage_x`."""
    path = tuple(name.replace("[", ".").replace("]", "").split("."))
    found: object = module
    for step in path:
        found = _step(found, step)

    if is_device(found):
        return Device(found, path)
    if found is not None:
        raise InputError(f'"{name}" is of type {type(found).__name__}, and is not a device.')

    parts = {
        part.name: part for top in known for part in Device(member(module, top), (top,)).walk()
    }
    if name in parts:
        return Device(parts[name].source, parts[name].path)
    raise InputError(f'The module has no device "{name}". {advice(name, parts, known)}')


def _step(owner: object, name: str) -> object:
    if is_device(owner):
        child = Device(owner, ()).child(name)
        return child.source if child else member(owner, name)
    if isinstance(owner, Mapping):
        return {str(key): value for key, value in owner.items()}.get(name)
    return member(owner, name)


def advice(name: str, possible: Iterable[str], listed: Iterable[str] | None = None) -> str:
    nearest = get_close_matches(name, list(possible), n=1)
    if nearest:
        return f'Did you mean "{nearest[0]}"?'
    return f"It has {', '.join(listed or possible) or 'none'}."


def parts_of(chosen: Sequence[Device]) -> list[Device]:
    """Each is a parameter or a detector. A part that has a name of its own goes by that."""
    named = {id(device.source): device for device in chosen}
    parts = {device.name: device for device in chosen if _is_offered(device)}

    for device in chosen:
        for part in _inner_parts(device):
            if id(part.source) not in named:
                named[id(part.source)] = part
                parts.setdefault(part.name, part)

    for holder in (each for device in chosen for each in device.walk()):
        for child in holder.children():
            if (alias := named.get(id(child.source))) and alias.parent is None:
                alias.parent = holder
    return list(parts.values())


def _is_offered(device: Device) -> bool:
    if device.is_signal or is_positioner(device) or is_triggered(device):
        return device.can("read") or device.can("set")
    return device.can("read") and not any(map(_acts, device.walk()))


def _inner_parts(device: Device) -> Iterator[Device]:
    """A positioner's or detector's own signals are its workings, and are offered only by name."""
    if is_triggered(device) and (count_time := device.child(*COUNT_TIMES)):
        yield count_time

    has_workings = any(map(_acts, device.lineage()))
    for child in device.children():
        if child.path[-1].startswith("_"):
            continue
        if child.is_signal:
            if not has_workings and child.is_shown and _is_offered(child):
                yield child
        else:
            if _acts(child):
                yield child
            yield from _inner_parts(child)


def _acts(device: Device) -> bool:
    return not device.is_signal and (is_positioner(device) or is_triggered(device))


def is_positioner(device: Device) -> bool:
    is_compound = device.is_a("ophyd.PseudoPositioner")
    return device.can("set") and device.can("read") and not device.is_signal and not is_compound


def is_triggered(device: Device) -> bool:
    """All of ophyd's objects have a `trigger`, and most do nothing in it."""
    if not device.can("trigger") or not device.can("read"):
        return False
    if device.inherits("trigger", "Device"):
        return bool(device["trigger_signals"])
    if device.inherits("trigger", "SynSignal"):
        # One with no function only holds a value, as the signals of a faked device do.
        return device["_func"] != device["get"] and bool(device["write_access"])
    return not device.inherits("trigger", "Signal")
