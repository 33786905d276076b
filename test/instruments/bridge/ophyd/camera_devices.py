"""An areaDetector, as ophyd's manual defines one."""

from ophyd import Component as Cpt
from ophyd import ImagePlugin, SimDetector, SingleTrigger


class Camera(SingleTrigger, SimDetector):
    image = Cpt(ImagePlugin, "image1:")


camera = Camera("AD:", name="camera")
