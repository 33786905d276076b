"""The PyMeasure and QCoDeS adapters, against those libraries' own classes, mocks and simulators."""

import json
import sys
import threading
import time
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from fiducial.bridge.adapters import pymeasure, qcodes
from fiducial.bridge.adapters.bench.line import Line
from fiducial.bridge.contract import ContactLost, Context, InputError, Operation, Stopped
from pymeasure.adapters import ProtocolAdapter
from pymeasure.instruments import Channel, Instrument, validators
from qcodes.validators import Ints

SIMULATOR = Path(__file__).parents[2] / "resources/labs/pymeasure/keithley2400.yaml"
MOCKS = "qcodes.instrument_drivers.mock_instruments"
NO_ERROR = ("SYST:ERR?", '0,"No error"')


@pytest.fixture
def connect():
    opened = []

    def open_one(adapter, name, args=(), kwargs=None, **options):
        given = {"class": name, "args": list(args), "kwargs": kwargs or {}, **options}
        opened.append(adapter.connect(given, Context("my-device", lambda _text: None)))
        return opened[-1]

    yield open_one
    for instrument in opened:
        instrument.close()


def write(instrument, name, value):
    instrument.parameters[name].write(value, Operation())


def count(instrument, name):
    instrument.detectors[name].trigger(Operation())
    return instrument.detectors[name].read()


class Output(Channel):
    level = Channel.control(
        "L{ch}?", "L{ch} %.2f", "", validator=validators.truncated_range, values=[0, 5]
    )


class Amplifier(Instrument):
    gain = Instrument.control(
        "G?", "G %g", "", validator=validators.truncated_discrete_set, values=[1, 10, 100]
    )
    phase = Instrument.control(
        "P?", "P %g", "", validator=validators.modular_range, values=[0, 360]
    )
    turns = Instrument.control("T?", "T %d", "")
    bias = Instrument.setting(
        "B %g", "", validator=validators.truncated_range, values=[0, 9], dynamic=True
    )
    ch_a = Instrument.ChannelCreator(Output, "A")

    def __init__(self, adapter):
        super().__init__(adapter, "Amplifier", includeSCPI=False)
        self.bias_values = [0, 2]


@pytest.fixture
def amplifier(connect, monkeypatch):
    """It expects nothing, so that whatever is sent fails the test."""
    own = ModuleType("own")
    own.Amplifier = Amplifier
    monkeypatch.setitem(sys.modules, "own", own)
    chosen = {name: {"unit": "V"} for name in ("gain", "phase", "turns", "bias", "ch_a_level")}
    return connect(pymeasure, "own.Amplifier", [ProtocolAdapter()], parameters=chosen)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("gain", 5, "It takes 1, 10, 100"),
        ("phase", 370, "would become 10"),
        ("turns", 2.7, "fraction would be dropped"),
        ("bias", 3, "would become 2"),
        ("ch_a_level", 6, "would become 5"),
    ],
)
def test_what_pymeasure_would_clamp_is_refused_unsent(amplifier, name, value, message):
    with pytest.raises(InputError, match=message):
        write(amplifier, name, value)


def test_a_class_tells_its_limits_and_what_has_no_readback(amplifier):
    bias, level = amplifier.parameters["bias"], amplifier.parameters["ch_a_level"]
    assert (bias.limits, bias.no_readback, bias.read().quality) == ((0, 2), True, "stale")
    assert (level.limits, level.resolution) == ((0, 5), 0.01)


def keithley(connect, exchanges, **options):
    opening = [(":FORMAT:ELEMENTS VOLTAGE, CURRENT, RESISTANCE, TIME, STATUS", None), NO_ERROR]
    adapter = ProtocolAdapter(opening + exchanges)
    return connect(pymeasure, "Keithley2400", [adapter], **options), adapter


def test_an_error_that_the_instrument_reports_fails_the_set(connect):
    exchanges = [
        ("SYST:ERR?", '803,"From before"'),
        NO_ERROR,
        (":SOURCE:VOLTAGE 30", None),
        ("SYST:ERR?", '-222,"Parameter data out of range"'),
        NO_ERROR,
    ]
    smu, _ = keithley(connect, exchanges, parameters={"source_voltage": {}})
    with pytest.raises(RuntimeError, match=r"reports -222, .*out of range"):
        write(smu, "source_voltage", 30)


def test_a_set_is_not_sent_if_stop_comes_while_the_error_queue_is_read(connect, monkeypatch):
    smu, adapter = keithley(connect, [NO_ERROR], parameters={"source_voltage": {}})
    operation, read = Operation(), adapter._read
    monkeypatch.setattr(adapter, "_read", lambda: operation.stopped.set() or read())

    with pytest.raises(Stopped):
        smu.parameters["source_voltage"].write(1, operation)


def test_a_late_answer_about_the_output_is_not_taken_for_the_measurement(connect, monkeypatch):
    smu, adapter = keithley(connect, [], parameters={"current": {}})
    answers, unread, delays = {"OUTPUT?": "1", ":MEASURE:CURRENT?": "1,2e-6,3,4,5"}, [], [1]

    def read():
        if delays and delays.pop():
            raise TimeoutError
        return unread.pop(0)

    monkeypatch.setattr(adapter, "_write", lambda command: unread.append(answers[command]))
    monkeypatch.setattr(adapter, "_read", read)
    monkeypatch.setattr(adapter, "flush_read_buffer", unread.clear)
    assert smu.parameters["current"].read() == 2e-6


def test_an_instrument_that_answers_error_stays_in_step(connect, tmp_path, monkeypatch):
    monkeypatch.setattr("fiducial.bridge.adapters.bench.line.LATE_ANSWER_S", 0)
    level = {
        "default": 0,
        "getter": {"q": ":SOURCE:VOLTAGE?", "r": "{:g}"},
        "setter": {"q": ":SOURCE:VOLTAGE {}"},
        "specs": {"type": "float", "max": 5},
    }
    device = {
        "eom": {"GPIB INSTR": {"q": "\n", "r": "\n"}},
        "error": "ERROR",
        "properties": {"level": level},
    }
    resources = {"GPIB::24::INSTR": {"device": "smu"}}
    file = tmp_path / "smu.yaml"
    file.write_text(json.dumps({"spec": "1.1", "devices": {"smu": device}, "resources": resources}))

    kwargs = {"visa_library": f"{file}@sim", "read_termination": "\n", "write_termination": "\n"}
    smu = connect(
        pymeasure, "Keithley2400", ["GPIB::24"], kwargs, parameters={"source_voltage": {}}
    )
    read = smu.parameters["source_voltage"].read
    write(smu, "source_voltage", 1)
    assert read() == 1

    write(smu, "source_voltage", 6)
    with pytest.raises(ValueError, match="ERROR"):
        read()
    write(smu, "source_voltage", 2)
    assert read() == 2


def test_a_measurement_leaves_a_source_off_that_was_off(connect):
    exchanges = [("OUTPUT?", "0"), (":MEASURE:CURRENT?", "1,2e-6,3,4,5"), ("OUTPUT 0", None)]
    smu, adapter = keithley(connect, exchanges, parameters={"current": {}})

    assert smu.parameters["current"].measures_when_read
    assert smu.parameters["current"].read() == 2e-6
    assert adapter._index == len(adapter.comm_pairs)


def test_a_command_that_times_out_is_in_doubt(connect):
    ends = {"read_termination": "\n", "write_termination": "\n", "timeout": 20}
    kwargs = {"visa_library": f"{SIMULATOR}@sim", **ends}
    chosen = {"source_delay": {}, "source_enabled": {}}
    smu = connect(pymeasure, "Keithley2400", ["GPIB::24"], kwargs, parameters=chosen)

    with pytest.raises(ContactLost, match="TMO"):
        smu.parameters["source_delay"].read()
    write(smu, "source_enabled", "on")
    assert smu.parameters["source_enabled"].read() == "on"


def test_with_nothing_chosen_a_fake_offers_its_settings_and_measurements(connect):
    fake = connect(pymeasure, "SwissArmyFake", kwargs={"wait": 0})
    assert fake.simulated
    assert fake.parameters["frame_format"].kind == "text"

    write(fake, "output_voltage", 1.5)
    assert fake.parameters["output_voltage"].read() == 1.5
    assert count(fake, "voltage") == 10
    assert count(fake, "frame").pixels.shape == (1080, 1920)


@pytest.mark.parametrize(
    ("adapter", "name", "options", "message"),
    [
        (pymeasure, "Keithly2400", {}, r"Did you mean pymeasure\S+\.Keithley2400\?"),
        (pymeasure, "pymeasure.instruments.keithly.Keithley2400", {}, "Did you mean"),
        (pymeasure, "Keithley2400", {}, "args and kwargs don't fit Keithley2400: missing"),
        (pymeasure, "mylba.Laser", {}, "no module mylba. Check its spelling"),
        (pymeasure, "pathlib.Path", {}, "not an instrument of PyMeasure's"),
        (qcodes, "DummyInstrument", {"parameters": {"DAC1": {}}}, 'Did you mean "dac1"'),
        (qcodes, "DummyInstrument", {"stop": "hallt"}, 'stop: it has no "hallt"'),
    ],
)
def test_a_mistake_in_the_lab_file_is_named(connect, adapter, name, options, message):
    with pytest.raises(InputError, match=message):
        connect(adapter, name, **options)
    qcodes.Device.close_all()


@pytest.mark.parametrize("args", [[], ["dac"]])
def test_qcodes_tells_units_and_limits(connect, args):
    dac = connect(qcodes, f"{MOCKS}.DummyInstrument", args)
    assert list(dac.parameters) == ["dac1", "dac2", "dac3", "fixed_parameter"]
    assert (dac.parameters["dac1"].unit, dac.parameters["dac1"].limits) == ("V", (-800, 400))

    with pytest.raises(InputError, match="between -800 and 400"):
        write(dac, "dac1", 401)


def test_qcodes_ramps_a_whole_number_in_whole_steps(connect, monkeypatch):
    sent = []

    class Counter(qcodes.Device):
        def __init__(self, name):
            super().__init__(name)
            self.add_parameter("n", vals=Ints(0, 9), step=2, get_cmd=lambda: 0, set_cmd=sent.append)

    own = ModuleType("own")
    own.Counter = Counter
    monkeypatch.setitem(sys.modules, "own", own)
    write(connect(qcodes, "own.Counter"), "n", 5.0)
    assert sent == [2, 4, 5]


def test_qcodes_gives_channels_arrays_and_their_setpoints(connect):
    mock = connect(qcodes, "DummyChannelInstrument")
    assert mock.parameters["A_temperature"].unit == "K"
    assert not any(name.startswith("Chan") for name in mock.parameters)

    spectrum = count(mock, "A_dummy_array_parameter")
    assert spectrum.values.tolist() == [2] * 5
    assert (spectrum.axis.unit, spectrum.axis.values.tolist()) == (
        "this setpointunit",
        [5, 6, 7, 8, 9],
    )

    this, that = (
        mock.detectors[f"A_dummy_scalar_multi_parameter_{it}param"] for it in ("this", "that")
    )
    assert this.trigger == that.trigger
    this.trigger(Operation())
    assert (this.read(), that.read()) == (0, 1)


def test_a_real_qcodes_driver_runs_on_its_simulator(connect):
    kwargs = {"pyvisa_sim_file": "Keysight_34465A.yaml"}
    dmm = connect(qcodes, "Keysight34465A", ["GPIB::1::INSTR"], kwargs)
    assert dmm.simulated

    write(dmm, "NPLC", 0.2)
    assert dmm.parameters["NPLC"].read() == 0.2
    with pytest.raises(InputError, match="It takes"):
        write(dmm, "NPLC", 0.3)
    assert dmm.parameters["sense_function"].read() == "DC Voltage"
    assert count(dmm, "volt") == 10


def test_stop_says_when_a_readback_is_still_on_its_way(connect, monkeypatch):
    class Motor(Instrument):
        def __init__(self):
            super().__init__(ProtocolAdapter(), "Motor", includeSCPI=False)
            self._way = iter([0])

        position = property(
            lambda self: next(self._way),
            lambda self, to: setattr(self, "_way", iter(np.linspace(0, to, 100))),
        )

    own = ModuleType("own")
    own.Motor = Motor
    monkeypatch.setitem(sys.modules, "own", own)
    motor = connect(pymeasure, "own.Motor")
    motor.stop()

    write(motor, "position", 50)
    with pytest.raises(RuntimeError, match="position is still on its way"):
        motor.stop()


def test_an_act_goes_before_waiting_readings_and_then_the_newest():
    line, order = Line(lambda: None), []

    def use(name, turn):
        with turn:
            order.append(name)

    turns = {"old": line.reading(), "new": line.reading(), "act": line.acting(Operation())}
    threads = [threading.Thread(target=use, args=each) for each in turns.items()]
    with line.reading():
        for waiting, thread in enumerate(threads, 1):
            thread.start()
            while len(line._readers) + line._acts_waiting < waiting:
                time.sleep(0.001)

    for thread in threads:
        thread.join()
    assert order == ["act", "new", "old"]


def test_an_answer_that_comes_late_is_not_taken_for_the_next():
    answers = []
    line = Line(answers.clear)
    with pytest.raises(ContactLost), line.reading():
        raise TimeoutError

    answers.append("late")
    with line.reading():
        assert answers == []


def test_no_qcodes_set_waits_where_stop_cannot_reach_it(connect, monkeypatch):
    dac = connect(qcodes, "DummyInstrument")
    qcodes.Device.find_instrument("my_device").dac1.inter_delay = 0.05
    time.sleep(0.05)

    slept = []
    monkeypatch.setattr(time, "sleep", slept.append)
    write(dac, "dac1", 1)
    write(dac, "dac1", 2)
    assert slept == []
