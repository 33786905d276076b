"""The Micro-Manager adapter on the real demo adapters, in this process."""

import ctypes
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pymmcore
import pytest
from fiducial.bridge.adapters import micro_manager
from fiducial.bridge.adapters.micro_manager import exposures, installation, sequence
from fiducial.bridge.contract import Context, InputError, Operation, Stopped
from mm_test_adapters import device_adapter_path

ADAPTERS = Path(device_adapter_path())
DEMO = (ADAPTERS / "MMConfig_demo.cfg").read_text()
BEADS = Path("resources/labs/micro-manager/demo.cfg").read_text()
SMALL = BEADS + "Property,Camera,OnCameraCCDXSize,96\nProperty,Camera,OnCameraCCDYSize,64\n"


def with_devices(text, *devices):
    lines = "".join(f"Device,{each}\n" for each in devices)
    return text.replace("Property,Core,Initialize,1", f"{lines}Property,Core,Initialize,1")


class Scope:
    def __init__(self, instrument, core):
        self.instrument, self.core = instrument, core
        self.parameters, self.camera = instrument.parameters, instrument.camera

    def set(self, **targets):
        for name, target in targets.items():
            self.parameters[name].write(target, Operation())

    def read(self, name):
        return self.parameters[name].read()

    def snap(self):
        return self.camera.acquire(Operation())

    def stream(self, count=None, interval_s=None):
        return self.camera.stream(count, interval_s, Operation())


@pytest.fixture
def connect(tmp_path, monkeypatch):
    """Connects to a configuration, given as bytes or as lines. `core` is the adapter's own."""
    opened, cores = [], []

    class Core(pymmcore.CMMCore):
        def __init__(self):
            super().__init__()
            cores.append(self)

    def connect(*lines, **options):
        config = tmp_path / "scope.cfg"
        config.write_bytes(lines[0] if isinstance(lines[0], bytes) else "\n".join(lines).encode())
        options = {"config": str(config), "adapters": str(ADAPTERS), **options}
        opened.append(micro_manager.connect(options, Context("scope", lambda _text: None)))
        return Scope(opened[-1], cores[-1])

    monkeypatch.setattr(pymmcore, "CMMCore", Core)
    yield connect
    for instrument in opened:
        instrument.close()


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


# The file


def test_the_demo_configuration_works_before_and_after_its_startup(connect):
    scope = connect(DEMO)
    assert {"Channel", "Channel-Multiband", "Camera", "LightPath", "x"} <= set(scope.parameters)
    assert (scope.read("Objective"), scope.read("System")) == ("40X", "(none)")

    for group in ("Channel", "Channel-Multiband"):
        scope.set(**{group: "FITC"})
        assert scope.read(group) == "FITC"
        assert scope.snap().matrix == ((0.25, 0), (0, 0.25))

    assert scope.core.getProperty("LED Shutter", "State Device") == "LED"
    assert scope.read("shutter") == "closed"

    scope.set(System="Startup")
    assert (scope.read("Objective"), scope.read("System")) == ("10X", "Startup")
    assert (scope.snap().matrix, scope.read("shutter")) == (((1, 0), (0, 1)), "closed")
    scope.instrument.stop()


def test_a_file_saved_on_windows_is_the_same(connect):
    text = f"{BEADS}\n  \nConfigGroup,Light path,Left port,Filters,State,2 \n"
    saved = b"\xef\xbb\xbf" + f"# 0.65 µm, für Müller\n{text}".replace("\n", "\r\n").encode(
        "cp1252"
    )
    scope = connect(saved)

    assert list(scope.parameters) == list(connect(text).parameters)
    scope.set(**{"Light path": "Left port"})
    assert scope.read("Channel") == "Cy5"


def test_a_label_may_end_in_a_space(connect):
    scope = connect(with_devices(BEADS, "Piezo ,DemoCamera,DStage "), "Property,Core,Focus,Piezo ")
    scope.set(z=3)
    assert scope.core.getPosition("Piezo ") == 3


def test_a_device_that_does_not_start_is_no_mistake_in_the_file(connect):
    lines = ["Device,Hub,SequenceTester,THub", "Device,Z,SequenceTester,TZStage"]
    with pytest.raises(RuntimeError, match="See that the device is on"):
        connect(lines[1], "Property,Core,Initialize,1")
    with pytest.raises(InputError, match="lacks the line Property,Core,Initialize,1"):
        connect(*lines)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("PixelSize_um,10x,0,65", r"line \d+ \(PixelSize_um,10x,0,65\): Write it as PixelSize_um,"),
        ("PixelSize_um,10x,big", "Write it like 0.5"),
        ("Proprety,Camera,Gain,1", "Begin it with one of Device"),
        ("Label,Filter,0,Blue", r"line \d+ .*Filter.*Mend the line"),
        ("Property,Nobody,State,1", r"line \d+ .*Nobody"),
        ("Device,Cam,DemoCamera,DCamm", r"line \d+ .*DCamm"),
        ("Device,Cam,HamamatsuHam,DCAM", "needs the device adapter HamamatsuHam, which is not in"),
    ],
)
def test_a_bad_line_is_named_with_its_remedy(connect, line, message):
    with pytest.raises(InputError, match=message):
        connect(BEADS, line)


def test_what_is_no_configuration_is_refused(connect, tmp_path):
    with pytest.raises(InputError, match="names no device"):
        connect("# Nothing")
    with pytest.raises(InputError, match="Save it again as UTF-8"):
        connect(BEADS.encode("utf-16"))
    with pytest.raises(InputError, match="can't be read: No such file"):
        connect(BEADS, config=str(tmp_path / "other.cfg"))
    with pytest.raises(InputError, match=r"Did you mean Camera\.Gain\?"):
        connect(BEADS, properties={"gain": "Camera.gain"})
    with pytest.raises(InputError, match="is the parameter z"):
        connect(BEADS, properties={"height": "Z.Position"})


def test_the_adapters_are_taken_from_where_they_all_are(connect, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="holds no device adapters"):
        connect(BEADS, adapters=str(tmp_path))
    assert connect(BEADS, adapters=None).snap().pixels.any()

    [library] = ADAPTERS.glob("*DemoCamera*")
    shutil.copy(library, tmp_path / library.name.replace("DemoCamera", "Vendor"))
    monkeypatch.setattr(installation, "_installed", lambda: [ADAPTERS, tmp_path])
    assert installation.adapter_folder(None, {"Vendor"}) == tmp_path

    monkeypatch.setattr(installation, "_installed", list)
    with pytest.raises(InputError, match=r"No Micro-Manager was found\. Install it"):
        connect(BEADS, adapters=None)


def test_another_interface_version_is_named_with_ours(connect, monkeypatch):
    theirs = ctypes.CDLL(str(next(ADAPTERS.glob("*DemoCamera*")))).GetDeviceInterfaceVersion()
    monkeypatch.setattr(installation, "INTERFACE", 71)
    with pytest.raises(
        InputError, match=f"have device interface {theirs}, but .* needs 71. Install"
    ):
        connect(BEADS)


def test_lines_that_move_wait_for_startup_and_shutdown_is_never_sent(connect):
    scope = connect(
        BEADS,
        "Property,Z,Position,7",
        "Property,Shutter,State,1",
        "Property,XY,Velocity,3",
        "ConfigGroup,System,Startup,XY,TransposeMirrorX,1",
        "ConfigGroup,System,Startup,Core,AutoShutter,0",
        "ConfigGroup,System,Shutdown,Z,Position,-50",
    )
    assert [scope.read(it) for it in ("z", "shutter", "autoshutter")] == [0, "closed", "off"]
    assert scope.core.getProperty("XY", "TransposeMirrorX") == "1"
    assert float(scope.core.getProperty("XY", "Velocity")) == 3
    assert not scope.core.isConfigDefined("System", "Shutdown")

    scope.set(System="Startup")
    assert [scope.read(it) for it in ("z", "shutter", "System")] == [7, "open", "Startup"]


# Parameters


def test_a_configuration_offers_only_what_it_has(connect):
    start = "Property,Core,Initialize,1"
    camera = connect("Device,Cam,DemoCamera,DCam", start)
    assert list(camera.parameters) == ["exposure", "binning", "region"]
    assert (camera.camera.axes, camera.snap().matrix) == (None, None)
    camera.instrument.stop()

    stage = connect("Device,Focus,DemoCamera,DStage", start)
    assert (list(stage.parameters), stage.camera) == (["z"], None)
    stage.instrument.stop()


def test_further_devices_and_groups_get_their_own_names(connect):
    devices = ["Piezo Z,DemoCamera,DStage", "Arm,DemoCamera,DXYStage", "ND,DemoCamera,DWheel"]
    scope = connect(
        with_devices(BEADS, *devices),
        "Property,Core,XYStage,XY",
        "Label,ND,3,10%",
        "ConfigGroup,exposure,Short,Camera,Exposure,5",
        "ConfigGroup,exposure,Long,Camera,Exposure,50.00004",
        "ConfigGroup,Gain,NewPreset,Camera,Gain,0",
        "ConfigGroup,Gone,Left,Removed,State,0",
        "ConfigGroup,Empty",
        properties={
            "mode": "Camera.Mode",
            "cold": "Camera.CCDTemperature RO",
            "binning": "Camera.Binning",
        },
    )
    scope.set(**{"Piezo Z": 3}, Arm_y=30, ND="10%", exposure_group="Long", Gain=2, mode="Noise")

    assert [scope.read(it) for it in ("Piezo Z", "z", "Arm_y", "y")] == [3, 0, 30, 0]
    assert [scope.read(it) for it in ("exposure", "exposure_group")] == [50, "Long"]
    assert (scope.core.getState("ND"), scope.read("Gain"), scope.read("Gone")) == (3, 2, "(none)")
    assert scope.parameters["Gain"].limits == (-5, 8)
    assert scope.parameters["cold"].write is None
    assert "Filters" not in scope.parameters

    with pytest.raises(InputError, match=r"Camera\.Binning can be 1, 2, 4, 8"):
        scope.set(binning=3)

    scope.set(exposure=5)
    assert scope.read("exposure_group") == "Short"
    with pytest.raises(InputError, match="whole number"):
        scope.set(Gain=1.5)


def test_a_move_along_one_axis_leaves_the_other_alone(connect):
    scope = connect(SMALL)
    scope.set(y=10)
    y = scope.read("y")
    for x in range(20):
        scope.set(x=x * 1.01)
    assert scope.read("y") == y

    scope.core.setProperty("XY", "Velocity", 0.5)
    with ThreadPoolExecutor() as threads:
        moves = [threads.submit(scope.set, **target) for target in ({"x": 90}, {"y": -60})]
    assert [move.result() for move in moves] == [None, None]
    assert (scope.read("x"), scope.read("y")) == pytest.approx((90, -60), abs=0.02)


def test_a_move_outlasts_the_cores_timeout(connect):
    scope = connect(SMALL, "Property,Core,TimeoutMs,20", "Property,XY,Velocity,0.5")
    scope.set(x=90)
    assert scope.read("x") == 90


def test_binning_and_region(connect):
    scope = connect(SMALL)
    scope.set(binning=2, region="8,4, 32 16")
    image = scope.snap()
    assert (image.pixels.shape, image.matrix) == ((16, 32), ((2, 0), (0, 2)))
    assert scope.read("region") == "8,4, 32 16"

    scope.set(binning=1)
    assert scope.read("region") == "16, 8, 64, 32"
    for bad in (
        {"region": "90, 0, 32, 16"},
        {"region": "1, 2, 3"},
        {"binning": 3},
        {"binning": 2.5},
    ):
        with pytest.raises(InputError):
            scope.set(**bad)

    scope.set(region="full")
    assert (scope.snap().pixels.shape, scope.read("region")) == ((64, 96), "full")


# Images


@pytest.mark.parametrize(
    ("lines", "matrix"),
    [
        (["PixelSize_um,10x,0.65"], ((0.65, 0), (0, 0.65))),
        (["PixelSize_um,10x,1.05"], ((1.05, 0), (0, 1.05))),
        (["PixelSize_um,10x,0"], None),
        (["PixelSizeAffine,10x,0,0,0,0,0,0"], ((1, 0), (0, 1))),
        (["PixelSizeAffine,10x,0,-1,0,0.98,0,0"], ((0, 0.98), (-1, 0))),
        (["PixelSizeAffine,10x,0,-1,0,1,0,0", "Property,Camera,Binning,2"], ((0, 2), (-2, 0))),
        (["PixelSizeAffine,10x,-2,0,0,0,2,0"], ((1, 0), (0, 1))),
        (["Property,Camera,TransposeMirrorX,1"], ((-1, 0), (0, 1))),
        (
            ["Property,Camera,TransposeXY,1", "Property,Camera,TransposeMirrorY,1"],
            ((0, -1), (1, 0)),
        ),
        (
            ["Property,Camera,TransposeXY,1", "Property,Camera,TransposeCorrection,1"],
            ((1, 0), (0, 1)),
        ),
    ],
)
def test_the_scale_is_the_present_presets(connect, lines, matrix):
    scope = connect(SMALL, "ConfigGroup,Objective,Other,Turret,State,2", *lines)
    assert scope.snap().matrix == scope.camera.view().matrix == matrix

    scope.set(Objective="Other")
    assert scope.snap().matrix is None


@pytest.mark.parametrize("mirrored", [0, 1])
def test_the_beads_move_as_the_matrix_says(connect, mirrored):
    scope = connect(SMALL, f"Property,XY,TransposeMirrorX,{mirrored}")
    before = scope.snap()
    scope.set(x=15, y=-9)
    after = scope.snap().pixels.astype(float)

    columns, rows = np.linalg.solve(np.transpose(before.matrix), (15, -9)).astype(int)
    expected = np.roll(before.pixels, (-rows, -columns), (0, 1))
    inner = np.s_[20:-20, 20:-20]
    assert np.corrcoef(expected[inner].ravel(), after[inner].ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    ("kind", "dtype"), [("8bit", "uint8"), ("16bit", "uint16"), ("32bit", "float32")]
)
def test_grey_pixels_keep_their_type(connect, kind, dtype):
    scope = connect(
        SMALL, "Property,Camera,Mode,Artificial Waves", f"Property,Camera,PixelType,{kind}"
    )
    for image in (scope.snap(), *scope.stream(1)):
        assert (image.pixels.dtype, image.pixels.shape) == (dtype, (64, 96))
        assert 0 < image.pixels.max() < 2**16


@pytest.mark.parametrize(("kind", "dtype"), [("32bitRGB", "uint8"), ("64bitRGB", "uint16")])
def test_colours_are_as_pymmcore_plus_has_them(connect, kind, dtype):
    from pymmcore_plus import CMMCorePlus

    scope = connect(
        SMALL, "Property,Camera,Mode,Artificial Waves", f"Property,Camera,PixelType,{kind}"
    )
    image = scope.snap()
    theirs = CMMCorePlus.fixImage(None, scope.core.getImage(), 4)

    assert (image.channels, image.pixels.dtype) == (["R", "G", "B"], dtype)
    assert not np.array_equal(image.pixels[0], image.pixels[2])
    assert np.array_equal(np.moveaxis(image.pixels, 0, -1), theirs)


def test_a_multi_camera_gives_a_channel_for_each(connect):
    scope = connect(
        with_devices(BEADS, "Second,DemoCamera,DCam", "Both,Utilities,Multi Camera"),
        "Property,Both,Physical Camera 1,Camera",
        "Property,Both,Physical Camera 2,Second",
        "Property,Second,PixelType,16bit",
    )
    scope.set(camera="Both")
    live = scope.stream()
    images = [scope.snap(), *scope.stream(3), next(live), next(live)]
    live.close()

    assert len(images) == 6
    for image in images:
        assert image.channels == ["Camera", "Second"]
        assert np.median(image.pixels[0]) == 0 < np.median(image.pixels[1])


# Streams


def test_a_series_has_every_frame_and_the_cameras_times(connect):
    scope = connect(SMALL)
    scope.set(exposure=2)
    began, series = time.time(), scope.stream(40)
    first = next(series)
    until(lambda: not scope.core.isSequenceRunning())
    until(lambda: scope.read("shutter") == "closed")
    ended = time.time()
    times = [image.at for image in (first, *series)]

    assert len(times) == 40
    assert began <= times[0] < times[-1] <= ended + 0.5
    assert min(later - earlier for earlier, later in pairwise(times)) > 0.0019


def have_room_for(monkeypatch, frames):
    memory = SimpleNamespace(available=2 * frames * 512 * 512 * 2)
    monkeypatch.setattr(sequence.psutil, "virtual_memory", lambda: memory)


def test_a_series_longer_than_the_cores_buffer_waits_for_its_reader(connect, monkeypatch):
    monkeypatch.setattr(sequence, "RESERVE_S", 0.6)
    scope = connect(BEADS, "Property,Camera,FastImage,1")
    series = scope.stream(100)
    next(series)
    assert scope.core.getBufferTotalCapacity() == 60

    until(lambda: scope.read("shutter") == "closed")
    assert len(list(series)) == 99


def test_a_full_buffer_fails_the_series_after_the_frames_that_it_has(connect, monkeypatch):
    have_room_for(monkeypatch, 30)
    monkeypatch.setattr(exposures, "KEEP_BUFFER_S", 0)
    scope = connect(BEADS, "Property,Camera,FastImage,1")
    series = scope.stream(200)
    kept = [next(series)]
    until(scope.core.isBufferOverflowed)

    with pytest.raises(RuntimeError, match="faster than they could be stored"):
        for image in series:
            kept.append(image)
    assert 30 <= len(kept) <= 33
    until(lambda: scope.core.getBufferTotalCapacity() < 30)
    assert (scope.read("shutter"), len(list(scope.stream(2)))) == ("closed", 2)


def test_a_series_ends_before_the_camera_can_write_over_a_frame_being_read(connect, monkeypatch):
    have_room_for(monkeypatch, 8)
    core = connect(BEADS, "Property,Camera,FastImage,1").core
    series = sequence.Sequence(core, 500)
    core.getBufferFreeCapacity = lambda: 1
    series.start()

    with pytest.raises(RuntimeError, match="faster than they could be stored"):
        for _ in range(500):
            series.next_image(Operation())
    assert not core.isSequenceRunning()


def test_a_missing_frame_or_a_stall_fails_the_series(connect):
    scope = connect(SMALL)
    series = scope.stream(20)
    next(series)
    until(lambda: scope.core.getRemainingImageCount() > 5)
    scope.core.popNextImage()
    with pytest.raises(RuntimeError, match=r"Frame \d+ was lost"):
        list(series)

    scope.core.setTimeoutMs(500)
    series = scope.stream(1000)
    next(series)
    scope.core.stopSequenceAcquisition()
    with pytest.raises(RuntimeError, match="has given no frame for"):
        list(series)


def test_an_interval_is_kept_in_the_dark_however_slow_the_reader(connect):
    scope = connect(SMALL)
    scope.set(exposure=1)
    series = scope.stream(4, 0.1)
    first = next(series)
    assert scope.read("shutter") == "closed"
    time.sleep(1)
    asked = time.time()
    times = [image.at - first.at for image in series]

    assert all(at > 0.1 * index + 0.05 for index, at in enumerate(times))
    assert first.at + times[-1] < asked


def test_an_interval_must_hold_the_exposure_however_long(connect):
    scope = connect(SMALL)
    with pytest.raises(InputError, match="shorter than the exposure, 10 ms"):
        next(scope.stream(5, 0.005))

    scope.set(exposure=510)
    assert len(list(scope.stream(2, 0.52))) == 2


def test_stop_keeps_the_frames_that_were_waiting(connect):
    scope, operation = connect(SMALL), Operation()
    series = scope.camera.stream(300, None, operation)
    kept = [next(series)]
    until(lambda: scope.core.getRemainingImageCount() >= 10)
    operation.stopped.set()
    scope.instrument.stop()

    with pytest.raises(Stopped):
        for image in series:
            kept.append(image)
    assert 11 <= len(kept) < 300


def test_live_view_gives_the_newest_frame_and_follows_every_setting(connect):
    scope = connect(SMALL)
    live = scope.stream()
    next(live)
    time.sleep(0.4)
    asked = time.time()
    assert next(live).at > asked - 0.2
    assert scope.read("shutter") == "open"

    scope.set(exposure=3, Channel="FITC", binning=2)
    assert next(live).matrix == ((2, 0), (0, 2))
    scope.set(region="0, 0, 16, 8")
    assert next(live).pixels.shape == scope.snap().pixels.shape == (8, 16)

    next(live)
    assert scope.read("shutter") == "open"
    live.close()
    assert scope.read("shutter") == "closed"
    until(lambda: not scope.core.isSequenceRunning())


# Stop, and the light


def test_stop_ends_a_long_exposure_in_the_dark(connect):
    scope = connect(SMALL)
    scope.set(exposure=1500)
    operation = Operation()
    with ThreadPoolExecutor() as threads:
        exposure = threads.submit(scope.camera.acquire, operation)
        until(scope.core.isSequenceRunning)
        assert scope.read("shutter") == "open"
        operation.stopped.set()
        scope.instrument.stop()

        assert isinstance(exposure.exception(), Stopped)
        assert scope.read("shutter") == "closed"
        assert scope.core.isSequenceRunning(), "Stop has not waited for the exposure's end"

    scope.set(exposure=1)
    assert scope.snap().pixels.any()


def test_stop_ends_a_stream_that_nobody_is_reading(connect):
    scope = connect(SMALL)
    live = scope.stream()
    next(live)
    scope.instrument.stop()
    until(lambda: not scope.core.isSequenceRunning())
    assert scope.read("shutter") == "closed"


def test_no_image_is_silently_dark_after_stop(connect):
    scope = connect(with_devices(SMALL, "Laser,DemoCamera,DShutter"))
    scope.set(autoshutter="off", shutter="open", Laser="open")
    scope.instrument.stop()
    assert [scope.read(it) for it in ("shutter", "Laser")] == ["closed", "closed"]

    with pytest.raises(InputError, match=r"open scope\.shutter"):
        scope.snap()
    scope.set(shutter="open")
    with pytest.raises(InputError, match="Stop has closed Laser"):
        scope.snap()
    scope.set(Laser="open")
    scope.snap()
    assert scope.read("shutter") == "open"


def test_closing_shuts_only_a_shutter_that_was_opened_here(connect):
    for is_ours in (False, True):
        scope, sent = connect(SMALL), []
        scope.set(**{"shutter": "open"} if is_ours else {})
        scope.core.setShutterOpen = sent.append
        scope.instrument.close()
        assert sent == [False] * is_ours


def test_a_preset_does_not_lift_the_block(connect):
    scope = connect(SMALL, "ConfigGroup,Channel,FITC,Core,AutoShutter,1")
    scope.set(autoshutter="blocked", Channel="FITC")
    assert (scope.read("autoshutter"), scope.read("Channel")) == ("blocked", "FITC")


def test_a_stopped_act_sends_nothing(connect):
    scope = connect(SMALL)
    stopped = threading.Event()
    stopped.set()
    for name, target in {"x": 5, "z": 5, "Channel": "Cy5", "exposure": 3}.items():
        before = scope.read(name)
        with pytest.raises(Stopped):
            scope.parameters[name].write(target, Operation(stopped))
        assert scope.read(name) == before
