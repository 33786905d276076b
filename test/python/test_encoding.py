"""Arrays as libraries give them, and as the engine gets them."""

import numpy as np
import pytest
from fiducial.bridge.contract import Axis, Image, Reading, Spectrum
from fiducial.bridge.encoding import encode_count, encode_image, encode_reading


@pytest.mark.parametrize(
    ("pixels", "dtype"),
    [
        (np.array([[1, 300], [2, 65535]], ">u2"), "uint16"),
        (np.array([[1, 2**40], [-3, 4]], np.int64), "float64"),
        (np.array([[True, False], [False, True]]), "uint8"),
        (np.array([[0.5, 2], [3, 4]], np.float16), "float32"),
        (np.arange(12, dtype=np.int32).reshape(3, 4).T[::-2], "int32"),
    ],
)
def test_any_array_arrives_with_its_values_row_by_row(pixels, dtype):
    header, [sent] = encode_image(Image(pixels))
    assert header["dtype"] == dtype
    assert np.array_equal(np.frombuffer(sent, dtype).reshape(header["height"], -1), pixels)


@pytest.mark.parametrize(
    ("count", "message"),
    [
        (Image(np.zeros((2, 2), complex)), "complex128 can't be stored"),
        (Image(np.zeros((4, 4, 3))), "is no image of intensity"),
        (Spectrum(np.zeros(3), Axis("energy", "eV", np.zeros(4))), "energy has 4 values"),
    ],
)
def test_what_would_be_misread_is_refused(count, message):
    with pytest.raises(RuntimeError, match=message):
        encode_count(count)


def test_a_count_is_the_sum_of_its_array_without_overflow_or_gaps():
    assert encode_count(Image(np.full((300, 300), 65535, np.uint16))).result["value"] == 65535 * 9e4
    assert encode_count(Spectrum(np.array([1, np.nan, 2]))).result["value"] == 3


def test_numbers_that_json_lacks_keep_their_meaning():
    assert encode_reading(float("-inf")) == {"value": -9.9e37, "quality": "overload"}
    assert encode_reading(Reading(float("nan"), "stale")) == {"value": None, "quality": "stale"}
