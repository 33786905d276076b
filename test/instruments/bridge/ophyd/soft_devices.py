"""Devices of ophyd's with no server behind them, as users write their own."""

import subprocess
import sys
import threading
import time

import numpy as np
import tifffile
from ophyd import Component as Cpt
from ophyd import (
    Device,
    DeviceStatus,
    EpicsScaler,
    PseudoPositioner,
    PseudoSingle,
    Signal,
    SignalRO,
    SoftPositioner,
)
from ophyd.areadetector.filestore_mixins import resource_factory
from ophyd.sim import EnumSignal, SynAxis, make_fake_device
from witness import FOLDER, note


class Motor(SoftPositioner):
    """Moves at 10 mm/s. With `deaf`, Stop ends its Status and not its motion."""

    def __init__(self, deaf=False, **keywords):
        super().__init__(egu="mm", **keywords)
        self._set_position(0.0)
        self.deaf, self.halted = deaf, False

    def check_value(self, target):
        super().check_value(target)
        if 6 < target < 7:
            raise ValueError("the cryostat is in the way")

    def _setup_move(self, target, status):
        note(f"{self.name} move {target:g}")
        self.halted = False
        threading.Thread(target=self.travel, args=(target, status), daemon=True).start()

    def travel(self, target, status):
        while abs(target - self.position) > 0.1 and not self.halted:
            self._set_position(self.position + np.sign(target - self.position) * 0.1)
            time.sleep(0.01)
        if not self.halted and not status.done:
            self._set_position(target)
            self._done_moving()

    def stop(self, *, success=True):
        note(f"{self.name} stop success={success}")
        self.halted = not self.deaf
        super().stop(success=success)


class Coasting(SynAxis):
    def set(self, target):
        note(f"{self.name} move {target:g}")
        return super().set(target)


class Jammed(SynAxis):
    def stop(self, *, success=False):
        note("jammed stop")

    def set(self, target):
        status = DeviceStatus(self, call_stop_on_failure=False)
        status.set_exception(RuntimeError("following error"))
        return status


class Hung(SynAxis):
    def stop(self, *, success=False):
        time.sleep(5)


class Broken(SynAxis):
    def stop(self, *, success=False):
        raise OSError("the controller is off")


class Stage(Device):
    x = Cpt(Motor, limits=(-50, 50))
    y = Cpt(Motor, limits=(0, 0))
    label = Cpt(Signal, value="", kind="config")
    reset = Cpt(Signal, kind="omitted")


class Slits(PseudoPositioner):
    gap = Cpt(PseudoSingle, egu="mm")
    centre = Cpt(PseudoSingle, egu="mm")
    left = Cpt(Motor)
    right = Cpt(Motor)

    def forward(self, to):
        return self.RealPosition(to.centre - to.gap / 2, to.centre + to.gap / 2)

    def inverse(self, at):
        return self.PseudoPosition(at.right - at.left, (at.left + at.right) / 2)


class Counter(Device):
    """Gives its count time in ms, and refuses to count or be read unless it is staged."""

    monitor = Cpt(Signal, value=0)
    counts = Cpt(Signal, value=0, kind="hinted")
    count_time = Cpt(Signal, value=0.01, kind="config")
    fault = Cpt(Signal, value=False, kind="config")

    def __init__(self, staging_s=0, **keywords):
        super().__init__(**keywords)
        self.staging_s = staging_s
        self.stage_sigs["count_time"] = 0.02

    def stage(self):
        time.sleep(self.staging_s)
        note(f"{self.name} stage")
        return super().stage()

    def unstage(self):
        note(f"{self.name} unstage")
        return super().unstage()

    def describe(self):
        note(f"{self.name} describe")
        return super().describe()

    def read(self):
        note(f"{self.name} read while staged: {self._staged.name}")
        return super().read()

    def trigger(self):
        note(f"{self.name} trigger")
        status = DeviceStatus(self, call_stop_on_failure=False)
        self.timer = threading.Timer(self.count_time.get(), self.finish, (status,))
        self.timer.start()
        return status

    def finish(self, status):
        self.counts.put(1000 * self.count_time.get())
        self.monitor.put(self.monitor.get() + 1)
        if self.fault.get():
            status.set_exception(RuntimeError("the high voltage has tripped"))
        else:
            status.set_finished()

    def stop(self, *, success=False):
        if hasattr(self, "timer"):
            self.timer.cancel()


class Spectrometer(Device):
    wavelength = Cpt(Signal, value=np.array([400.0, 500.0, 600.0]))
    intensity = Cpt(Signal, value=np.zeros(3))

    def trigger(self):
        self.intensity.put(np.array([1, 5, 2], np.int32))
        return super().trigger()


#: Writes a frame for each line of its input, and holds its file locked as areaDetector does.
HDF5_WRITER = """
import sys, h5py
with h5py.File(sys.argv[1], "w") as file:
    data = file.create_dataset("/entry/data/data", (0, 4, 6), "u2", maxshape=(None, 4, 6))
    for value in sys.stdin:
        data.resize(len(data) + 1, 0)
        data[-1] = int(value)
        print(flush=True)
"""


class FileCamera(Device):
    """Gives its frames by reference, as areaDetector's file plugins do. Each holds its number."""

    def __init__(self, spec, folder=FOLDER, **keywords):
        super().__init__(**keywords)
        self.spec, self.folder, self.exposures, self.documents = spec, folder, 0, []

    def stage(self):
        self.file, self.point = f"{self.name}{self.exposures}", 0
        numbering = {"template": "%s%s_%6.6d.tiff", "filename": self.file, "frame_per_point": 1}
        path = "" if self.spec == "AD_TIFF" else self.file
        resource, self.make_datum = resource_factory(
            self.spec, self.folder, path, numbering, "posix"
        )
        self.documents.append(("resource", resource))

        if self.spec == "AD_HDF5":
            command = [sys.executable, "-c", HDF5_WRITER, FOLDER / self.file]
            self.writer = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def unstage(self):
        if self.spec == "AD_HDF5":
            self.writer.communicate()

    def trigger(self):
        self.exposures += 1
        if self.spec == "AD_HDF5":
            self.writer.stdin.write(b"%d\n" % self.exposures)
            self.writer.stdin.flush()
            self.writer.stdout.readline()
        else:
            frame = np.full((4, 6), self.exposures, np.uint16)
            tifffile.imwrite(FOLDER / f"{self.file}_{self.point:06d}.tiff", frame)

        self.datum = self.make_datum({"point_number": self.point})
        self.documents.append(("datum", self.datum))
        self.point += 1
        return super().trigger()

    def collect_asset_docs(self):
        documents, self.documents = self.documents, []
        yield from documents

    def describe(self):
        key = {"source": "", "dtype": "array", "shape": [1, 4, 6], "external": "FILESTORE:"}
        return {f"{self.name}_image": key}

    def read(self):
        return {f"{self.name}_image": {"value": self.datum["datum_id"], "timestamp": time.time()}}


class Scaler(make_fake_device(EpicsScaler)):
    """As with the record, the put that starts a count completes when that is ended."""

    def __init__(self, **keywords):
        super().__init__("", **keywords)
        self.count_mode.sim_set_enum_strs(["OneShot", "AutoCount"])
        self.count_mode.sim_put(0)
        self.count.put = self.put_count

    def put_count(self, value, callback=None, **_):
        note(f"scaler count {value}")
        if value:
            self.complete = callback
        else:
            self.complete()


stage = Stage(name="sample_stage")
height = stage.y
slits = Slits(name="slits")
deaf = Motor(name="deaf", deaf=True)
coasting = Coasting(name="coasting", delay=60)
jammed = Jammed(name="jammed")
hung = Hung(name="hung")
broken = Broken(name="broken")

shutter = EnumSignal(name="shutter", value="open", enum_strings=("closed", "open"))
current = SignalRO(name="current", value=400.0)
recipe = Signal(name="recipe", value={"neither": "a number nor a text"})

quick = Counter(name="quick")
slow = Counter(name="slow", staging_s=0.2)
scaler = Scaler(name="scaler")
spectrometer = Spectrometer(name="spectrometer")
tiff = FileCamera("AD_TIFF", name="tiff")
hdf = FileCamera("AD_HDF5", name="hdf")
elsewhere = FileCamera("AD_TIFF", folder=FOLDER / "unmounted", name="elsewhere")
foreign = FileCamera("XSP3", name="foreign")
