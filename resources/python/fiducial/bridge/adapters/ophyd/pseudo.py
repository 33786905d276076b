"""One axis of a PseudoPositioner, and the real motors that it moves."""

from collections.abc import Mapping, Sequence
from typing import cast

from .device import Device


def moved_as(device: Device) -> Device:
    """A pseudo axis is moved, stopped and lost with its device. So is a derived signal."""
    is_derived = device.is_async and str(device["source"]).startswith("derived://")
    if not (is_derived or device.is_a("ophyd.PseudoSingle")) or device["parent"] is None:
        return device
    return device.parent or Device(device["parent"], device.path)


def reals_of(axis: Device) -> list[Device]:
    """Empty for any device but a pseudo axis."""
    if not axis.is_a("ophyd.PseudoSingle"):
        return []
    sources = cast(Sequence[object], moved_as(axis)["real_positioners"])
    return [Device(each, axis.path) for each in sources]


def real_targets(axis: Device, target: float, names: Mapping[int, str]) -> dict[str, float]:
    """Where the motors would go. `names` has those that are offered, by their objects' ids."""
    positioner = moved_as(axis)
    others = positioner["position" if _is_displaced(axis) else "target"]
    axes = cast(Sequence[object], positioner["pseudo_positioners"])
    pairs = zip(axes, cast(Sequence[float], others), strict=True)
    wanted = [target if each is axis.source else place for each, place in pairs]

    places = _forward(positioner, positioner.call("PseudoPosition", *wanted))
    ids = [id(each.source) for each in reals_of(axis)]
    return {names[key]: place for key, place in zip(ids, places, strict=True) if key in names}


def drop_old_targets(axis: Device) -> None:
    """With one pseudo axis, ophyd sends the others to their last targets, even after a Stop."""
    if axis.is_a("ophyd.PseudoSingle") and _is_displaced(axis):
        for each in cast(Sequence[object], moved_as(axis)["pseudo_positioners"]):
            Device(each, axis.path).call("sync")


def _is_displaced(axis: Device) -> bool:
    """To start from the readbacks at every move would let their errors add up."""
    positioner, reals = moved_as(axis), reals_of(axis)
    places = _forward(positioner, positioner["target"])

    def is_at(real: Device, place: float) -> bool:
        last_digit = 10.0 ** -cast(int, real["precision"] or 9)
        return abs(cast(float, real["position"]) - place) <= 2 * last_digit

    return not all(map(is_at, reals, places))


def _forward(positioner: Device, position: object) -> list[float]:
    return [float(each) for each in cast(Sequence[float], positioner.call("forward", position))]
