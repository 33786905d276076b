"""A microscope by its Micro-Manager configuration, through Micro-Manager's own core."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import cast

from ...contract import Camera, Context, Instrument, Json
from . import config_file, installation
from .camera import CameraSettings
from .config_file import STARTUP, SYSTEM, Groups
from .devices import CORE, STAGES, Devices
from .exposures import Exposures
from .images import view_of
from .light import Light
from .offers import offers_of
from .parameters import Parameters
from .settings import Settings
from .stages import focus_label, full_focus_tool, halt

#: Adapters that reach no hardware.
SIMULATORS = {"DemoCamera", "SequenceTester", "NotificationTester", "Utilities"}


def connect(options: Mapping[str, Json], context: Context) -> Instrument:
    path = Path(str(options["config"]))
    lines = config_file.read_lines(path)
    adapters = config_file.adapters_in(lines)
    folder = installation.adapter_folder(cast(str | None, options.get("adapters")), adapters)
    properties = cast(Mapping[str, str], options.get("properties") or {})

    devices = Devices()
    installation.use(devices.core, folder)
    try:
        microscope = Microscope(devices, config_file.load(devices, lines), context)
        return microscope.instrument(path.name, properties, is_simulated=adapters <= SIMULATORS)
    except Exception:
        devices.core.unloadAllDevices()
        raise


class Microscope:
    def __init__(self, devices: Devices, groups: Groups, context: Context) -> None:
        self._devices = devices
        self._core = devices.core
        self._groups = groups
        self._context = context

        settings = [it for group in groups.values() for preset in group.values() for it in preset]
        chosen = {each.value for each in settings if each.key == (CORE, "Shutter")}
        self._light = Light(devices, context.name, chosen)
        self._exposures = Exposures(devices, self._light)

    def instrument(
        self, file: str, properties: Mapping[str, str], is_simulated: bool
    ) -> Instrument:
        devices, core = self._devices, self._core
        has_camera = bool(core.getCameraDevice())

        parameters = Parameters(Settings(devices, self._light, self._exposures), self._context)
        parameters.add_roles(
            CameraSettings(devices, self._exposures).parameters() if has_camera else {}
        )
        parameters.add_groups(self._groups)
        parameters.add_properties(properties)
        parameters.add_other_devices(self._groups)

        return Instrument(
            description=f"A microscope, by Micro-Manager's {file}.{self._tell_of_startup()}",
            parameters=parameters.finished(),
            camera=self._camera() if has_camera else None,
            tools=[full_focus_tool(devices, focus_label(devices))]
            if core.getAutoFocusDevice()
            else [],
            offers=partial(offers_of, devices, properties),
            simulated=is_simulated,
            connecting_may_move=not is_simulated,
            stop=self._stop,
            close=self._close,
        )

    def _camera(self) -> Camera:
        return Camera(
            view=lambda: view_of(self._core, self._light.why_dark()),
            acquire=self._exposures.acquire,
            stream=self._exposures.stream,
            axes=("x", "y") if self._core.getXYStageDevice() else None,
        )

    def _tell_of_startup(self) -> str:
        if STARTUP not in self._groups.get(SYSTEM, {}):
            return ""
        group = f"{self._context.name}.{SYSTEM}"
        text = f"Connecting doesn't send its startup preset. For that, set {group} to {STARTUP}."
        self._context.log(text)
        return f" {text}"

    def _stop(self) -> None:
        """Side by side, since each waits for whatever its own adapter is doing."""
        steps: list[Callable[[], None]] = [self._light.shut_off]
        steps += [partial(halt, self._devices, label) for label in self._devices.of_type(*STAGES)]

        self._exposures.cut_off()
        with ThreadPoolExecutor(len(steps)) as threads:
            results = [threads.submit(step) for step in steps]
        try:
            for result in results:
                result.result()
        finally:
            self._exposures.stop()

    def _close(self) -> None:
        self._light.let_go()
        self._exposures.close()
        self._core.unloadAllDevices()
