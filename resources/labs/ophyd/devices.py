"""A small beamline of simulated devices. Yours would be EpicsMotors, scalers and so on."""

import numpy as np
from ophyd import Component as Cpt
from ophyd import Device, PseudoPositioner, PseudoSingle, SignalRO, SoftPositioner
from ophyd.pseudopos import pseudo_position_argument, real_position_argument
from ophyd.sim import EnumSignal, SynAxis, SynSignal

PIXEL_UM = 2
random = np.random.default_rng()


class Stage(Device):
    x = Cpt(SynAxis, egu="um")
    y = Cpt(SynAxis, egu="um")
    z = Cpt(SynAxis, egu="um")


class Slits(PseudoPositioner):
    gap = Cpt(PseudoSingle, limits=(0, 4), egu="mm")
    centre = Cpt(PseudoSingle, limits=(-1, 1), egu="mm")
    left = Cpt(SoftPositioner, init_pos=-0.5, limits=(-3, 3), egu="mm")
    right = Cpt(SoftPositioner, init_pos=0.5, limits=(-3, 3), egu="mm")

    @pseudo_position_argument
    def forward(self, to):
        return self.RealPosition(left=to.centre - to.gap / 2, right=to.centre + to.gap / 2)

    @real_position_argument
    def inverse(self, at):
        return self.PseudoPosition(gap=at.right - at.left, centre=(at.left + at.right) / 2)


theta = SynAxis(name="theta", egu="deg")
energy = SynAxis(name="energy", value=7100, egu="eV")
stage = Stage(name="stage")
slits = Slits(name="slits")
shutter = EnumSignal(name="shutter", value="open", enum_strings=("closed", "open"))
ring_current = SignalRO(name="ring_current", value=400.0)


def monochromator():
    """Its output falls with energy, and has a glitch at 7200 eV."""
    glitch = 0.3 * np.exp(-(((energy.position - 7200) / 6) ** 2) / 2)
    return np.exp((7100 - energy.position) / 800) * (1 - glitch)


def counter(name, rate):
    """Gives a Poisson count of `rate()`, which is per photon of the beam."""

    def count():
        flux = 1e6 * slits.gap.position * (shutter.get() == "open") * monochromator()
        return random.poisson(flux * rate() * detector.exposure_time)

    detector = SynSignal(name=name, exposure_time=0.02)
    detector.sim_set_func(count)
    return detector


def rocking_curve():
    return 0.001 + 0.3 * np.exp(-(((theta.position - 0.12) / 0.05) ** 2) / 2)


def foil():
    """What an iron foil lets through. Its K edge is at 7112 eV."""
    above = energy.position - 7112
    k = 0.512 * np.sqrt(max(above, 0))
    ripple = 0.12 * np.sin(5 * k) * np.exp(-k / 6)
    return np.exp(-0.3 - (0.5 + np.arctan(above / 2) / np.pi) * (1 + ripple))


def fluorescence():
    """Iron's K lines, in 1024 channels of 10 eV."""
    energy = 0.01 * np.arange(1024)
    lines = ((6.40, 1), (7.06, 0.14))
    return 1e-5 + sum(
        0.01 * size * np.exp(-(((energy - at) / 0.07) ** 2) / 2) for at, size in lines
    )


GRAINS = np.random.default_rng(1).uniform(-900, 900, (1500, 2))


def picture():
    """Grains on a film, which are in focus at z = 8."""
    blur = np.hypot(4, (stage.z.position - 8) / 2)
    x = stage.x.position + PIXEL_UM * (np.arange(320) - 159.5)
    y = stage.y.position + PIXEL_UM * (np.arange(240) - 119.5)
    near = GRAINS[(abs(GRAINS - (x.mean(), y.mean())) < 400).all(axis=1)]
    across = np.exp(-(((x - near[:, :1]) / blur) ** 2) / 2, dtype=np.float32).round(4)
    down = np.exp(-(((y - near[:, 1:]) / blur) ** 2) / 2, dtype=np.float32).round(4)
    return random.poisson(100 + 40_000 / blur**2 * (down.T @ across)).astype(np.uint16)


i0 = counter("i0", lambda: 1)
diode = counter("diode", rocking_curve)
transmitted = counter("transmitted", foil)
mca = counter("mca", fluorescence)
camera = SynSignal(picture, name="camera", exposure_time=0.02)
