"""The devices of a user's own module, whether ophyd's or ophyd-async's."""

from collections.abc import Mapping
from typing import cast

from ...contract import Context, Instrument, Json
from .beamline import Beamline, Options
from .module import load_module


def connect(options: Mapping[str, Json], context: Context) -> Instrument:
    checked = cast(Options, options)
    return Beamline(load_module(checked["module"]), checked, context).open()
