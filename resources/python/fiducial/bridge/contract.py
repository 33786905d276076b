"""What an adapter offers to the bridge. It mirrors the engine's own instrument contract.

An adapter is a module with a function `connect(options, context) -> Instrument`. Connecting never
moves anything. Limits, approvals and retries belong to the engine, and an adapter has none.

Acts (`write`, `trigger`, `set_count_time`, `acquire`, `stream`, a tool's `run`) may block, and
several may be under way at once, as when the safe state is sent. `read` and `stop` are called from
other threads at any time. An adapter whose library can't bear that takes a lock.
"""

import threading
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from .failures import ContactLost as ContactLost
from .failures import InputError as InputError
from .failures import Stopped as Stopped
from .pipe import Json as Json

Value: TypeAlias = float | str
Quality: TypeAlias = Literal["good", "stale", "unreferenced", "overload"]
Array: TypeAlias = "np.ndarray[tuple[int, ...], np.dtype[np.generic[object]]]"

#: The stage displacement (x, y) from one column to the next, and from one row to the next.
Matrix: TypeAlias = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Operation:
    """What an adapter is given while it carries out one act."""

    #: Set on Stop or on a timeout. Once it is, the adapter sends nothing more.
    stopped: threading.Event = field(default_factory=threading.Event)
    progress: Callable[[float], None] = lambda _fraction: None

    def check(self) -> None:
        if self.stopped.is_set():
            raise Stopped("It was stopped.")


@dataclass(frozen=True)
class Context:
    #: The instrument's name in the lab file.
    name: str
    #: A line for the console's log.
    log: Callable[[str], None]
    #: Replaces the instrument, as when its limits have changed or a late device has connected.
    redescribe: Callable[["Instrument"], None] = lambda _instrument: None


@dataclass(frozen=True)
class Reading:
    """For a value that is not plainly good. Otherwise `read` may give the bare value."""

    value: Value
    quality: Quality = "good"


@dataclass(frozen=True)
class Servo:
    """A parameter that, while it is `on`, works another by itself, as an autoshutter does."""

    parameter: str
    on: str
    #: The safe state sets it to this, just before it sets the other.
    safe: str


@dataclass(frozen=True, kw_only=True)
class Parameter:
    description: str
    read: Callable[[], Value | Reading]
    #: Goes to an absolute target, and returns when motion has ended. None if read-only.
    write: Callable[[Value, Operation], None] | None = None
    kind: Literal["number", "choice", "text"] = "number"
    choices: Sequence[str] = ()
    unit: str = ""
    limits: tuple[float, float] | None = None
    #: How far a readback may be from its target. Without it, the engine works one out.
    tolerance: float | None = None
    #: The readback's last digit.
    resolution: float | None = None
    #: It holds only integers. The engine rounds a target, and holds that to the limits.
    is_whole: bool = False
    #: The longest text that it holds, in UTF-8.
    max_bytes: int | None = None
    #: `write` only gives a setpoint, which the readback follows in its own time, even after Stop.
    follows: bool = False
    #: It has yet to answer, so its kind is a guess. The lab file is held to it once it has.
    is_away: bool = False
    #: `read` measures nothing: it gives what was last written, or a stale reading before that.
    no_readback: bool = False
    #: `read` makes a measurement, which may switch a source on. Nothing reads it in passing.
    measures_when_read: bool = False
    #: How long a write may take before it is in doubt. The engine's default is a minute.
    timeout_s: float | None = None
    #: For a value that updates at its own pace: the time of its last update, in s since 1970.
    updated_at: Callable[[], float] | None = None
    servo: Servo | None = None
    #: Other parameters that a write may change, each with where any choice is known to put it.
    also_changes: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    #: For a number: where a move to this target would put those others.
    entailed: Callable[[float], Mapping[str, float]] | None = None


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str
    values: Array


@dataclass(frozen=True)
class Spectrum:
    values: Array
    #: Without it, the values are numbered from 0, by channel.
    axis: Axis | None = None


@dataclass(frozen=True)
class Image:
    #: Rows by columns, or channels by rows by columns. Nothing may write to it afterwards.
    pixels: Array
    channels: Sequence[str] = ("intensity",)
    #: In the camera's unit. None if the scale is not known.
    matrix: Matrix | None = None
    #: When it was taken, in s since 1970. The default is when the bridge got it.
    at: float | None = None


@dataclass(frozen=True, kw_only=True)
class Detector:
    description: str
    #: Begins a new count, and returns when that has ended. Detectors whose `trigger` is equal, such
    #: as the fields of one device, are triggered by one call of it. So with `set_count_time`.
    trigger: Callable[[Operation], None]
    #: What the last count gave.
    read: Callable[[], float | Reading | Spectrum | Image]
    unit: str = ""
    set_count_time: Callable[[float, Operation], None] | None = None
    #: Readies it for a count, if it isn't ready. All of a call's are staged before any counts.
    stage: Callable[[Operation], None] | None = None


@dataclass(frozen=True)
class View:
    """What a camera's next image will be, as far as that can be told without taking it."""

    width: int
    height: int
    matrix: Matrix | None
    #: The bits that its pixels use, such as 12 of a uint16. Live view warns of saturation by it.
    bit_depth: int | None = None
    #: Of all its channels together. A series is checked against the free disk by it.
    bytes_per_pixel: int | None = None
    #: Why it must take no image now, with the remedy.
    refusal: str | None = None


#: Given `count`, yields every frame in order, or raises once it has yielded those that it has. With
#: None, yields the newest frame each time that it is asked. Its second argument is the time from
#: one frame to the next in s, or None for as fast as it can. Closing it ends the exposures.
Stream: TypeAlias = Callable[[int | None, float | None, Operation], Generator[Image, None, None]]


@dataclass(frozen=True, kw_only=True)
class Camera:
    #: Asked after each act, so that the engine follows a change of objective, binning or region.
    view: Callable[[], View | None]
    acquire: Callable[[Operation], Image]
    stream: Stream | None = None
    unit: str = "um"
    #: The instrument's parameters that move the sample along x and y. The engine moves them.
    axes: tuple[str, str] | None = None


@dataclass(frozen=True, kw_only=True)
class Tool:
    """Offered as `instrument.name`."""

    name: str
    description: str
    run: Callable[[Mapping[str, Json], Operation], Json]
    #: The JSON Schema of each of its inputs. Those without a `default` are required.
    inputs: Mapping[str, Mapping[str, Json]] = field(default_factory=dict)
    effect: Literal["read", "act"] = "act"
    operator_only: bool = False
    #: The instrument's parameters that it may move.
    moves: Sequence[str] = ()


@dataclass(frozen=True)
class Offer:
    """Something that the lab file may choose, for the console's Setup to list."""

    #: The option that chooses it. None for a device that is always there.
    option: Literal["devices", "properties", "parameters", "detectors"] | None
    name: str
    description: str
    #: The parameters and detectors that it gives now.
    parts: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Instrument:
    description: str
    parameters: Mapping[str, Parameter]
    detectors: Mapping[str, Detector] = field(default_factory=dict)
    camera: Camera | None = None
    tools: Sequence[Tool] = ()
    #: All that its options could choose, whether they do or not.
    offers: Callable[[], Sequence[Offer]] = list
    simulated: bool = False
    #: It answers a reading however long an act takes.
    reads_during_calls: bool = True
    #: Its library may home a stage as it starts. After a crash, only the operator reconnects it.
    connecting_may_move: bool = False
    #: Halts all motion and exposure at once. None if the hardware can't be stopped.
    stop: Callable[[], None] | None = None
    #: A run has let go of it, so its detectors needn't be kept ready. It must not block.
    unstage: Callable[[], None] | None = None
    #: Lets go of the hardware, and moves nothing.
    close: Callable[[], None] | None = None
