"""A configuration's devices, and the properties that the lab file could make parameters."""

from collections.abc import Mapping

from ...contract import Offer
from .devices import CORE, Devices

#: Every device has these, and they only say what it is.
LABELS = {"Name", "Description", "HubID"}


def offers_of(devices: Devices, chosen: Mapping[str, str]) -> list[Offer]:
    core = devices.core
    labels = [label for label in core.getLoadedDevices() if label != CORE]
    offers = [Offer(None, label, core.getDeviceDescription(label)) for label in labels]

    for label in [*labels, CORE]:
        for name in core.getDevicePropertyNames(label):
            text = f"{label}.{name}"
            parts = [given for given, each in chosen.items() if each == text]
            if parts or _is_of_use(devices, label, name):
                offers.append(Offer("properties", text, _value_of(devices, label, name), parts))
    return offers


def _is_of_use(devices: Devices, label: str, name: str) -> bool:
    """A stage's position is a parameter already."""
    is_position = name == "Position" and devices.is_stage(label)
    is_fixed = name in LABELS or devices.core.isPropertyPreInit(label, name)
    return not (label == CORE or is_position or is_fixed)


def _value_of(devices: Devices, label: str, name: str) -> str:
    try:
        return devices.core.getProperty(label, name)
    except (RuntimeError, ValueError) as error:
        return f"It can't be read: {error}"
