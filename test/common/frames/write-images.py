"""Writes images with tifffile, NumPy and Pillow, and prints how each one should read."""

import json
import struct
import zlib

import numpy as np
import tifffile
from PIL import Image

random = np.random.default_rng(1)
grey = random.integers(0, 65536, (37, 50), dtype="u2")
rgb = random.integers(0, 65536, (37, 50, 3), dtype="u2")
stack = random.integers(-999, 999, (5, 6, 7), dtype="i2")
grey8, rgb8 = grey.astype("u1"), rgb.astype("u1")
expected = {}


def expect(name, array, dtype=None, page=0, pages=1, pixel_size=None):
    planes = np.moveaxis(np.atleast_3d(array), 2, 0)
    expected[name] = {
        "page": page,
        "pages": pages,
        "width": array.shape[1],
        "height": array.shape[0],
        "dtype": dtype or array.dtype.name,
        "planes": [plane.astype(float).ravel().tolist() for plane in planes],
        "pixelSize": pixel_size and {"x": pixel_size[0], "y": pixel_size[1], "unit": "um"},
    }


def tiff(name, array, dtype=None, pixel_size=None, **options):
    tifffile.imwrite(name, array, **options)
    expect(name, array, dtype, pixel_size=pixel_size)


def npy(name, array, dtype=None, version=None):
    with open(name, "wb") as file:
        np.lib.format.write_array(file, array, version)
    expect(name, array, dtype)


def png16(name, array, colour_type):
    """Pillow writes 16 bits only in plain grey."""

    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", array.shape[1], array.shape[0], 16, colour_type, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.astype(">u2").tobytes() for row in array))
    with open(name, "wb") as file:
        file.write(
            b"\x89PNG\r\n\x1a\n"
            + chunk(b"IHDR", header)
            + chunk(b"IDAT", rows)
            + chunk(b"IEND", b"")
        )


predicted = {"byteorder": ">", "compression": "zlib", "predictor": True}
tiff("big-endian-predictor.tif", grey, **predicted)
tiff("big-endian-predictor-tiled-rgb.tif", rgb, tile=(16, 16), **predicted)
tiff("big-endian-predictor-int32.tif", grey.astype("i4") * -9999, **predicted)
tiff("big-endian-many-strips.tif", np.tile(grey, (20, 1))[:, :5], byteorder=">", rowsperstrip=1)
tiff("big-endian-float.tif", grey.astype("f4") / 7, byteorder=">")
tiff("float16.tif", grey8.astype("f2") / 7, "float32")
tiff("one-bit.tif", grey > 30000, "uint8")
tiff("palette.tif", grey8, colormap=random.integers(0, 65536, (3, 256), dtype="u2"))
tiff("300-dpi.tif", grey, resolution=(300, 300), resolutionunit="inch")
tiff(
    "imagej-nm.tif",
    grey,
    pixel_size=(0.065, 0.13),
    imagej=True,
    resolution=((1, 65), (1, 130)),
    metadata={"unit": "nm"},
)
tiff(
    "nm.ome.tif",
    grey,
    pixel_size=(0.065, 0.5),
    metadata={"PhysicalSizeX": 65, "PhysicalSizeXUnit": "nm", "PhysicalSizeY": 0.5},
)
tiff("tiff-named.png", grey)
tifffile.imwrite("planar.tif", np.moveaxis(rgb, 2, 0), photometric="rgb", planarconfig="separate")
expect("planar.tif", rgb)
tifffile.imwrite("alpha.tif", np.dstack([rgb8, grey8]), photometric="rgb")
expect("alpha.tif", rgb8)
with tifffile.TiffWriter("two-scales.ome.tif") as writer:
    for scale in (2, 0.25):
        writer.write(
            stack, metadata={"axes": "ZYX", "PhysicalSizeX": scale, "PhysicalSizeY": scale}
        )
expect("two-scales.ome.tif", stack[1], page=6, pages=10, pixel_size=(0.25, 0.25))
Image.fromarray(grey > 30000).save("one-bit-pillow.tif")
expect("one-bit-pillow.tif", grey > 30000, "uint8")
Image.fromarray(grey).save("zstandard.tif", compression="zstd")
expect("zstandard.tif", grey)

npy("fortran.npy", np.asfortranarray(grey))
npy("fortran-rgb.npy", np.asfortranarray(rgb))
npy("rgb.npy", rgb8)
npy("big-endian.npy", (grey / 7).astype(">f8"))
npy("bool.npy", grey > 30000, "uint8")
npy("int64.npy", grey.astype("i8") * -(2**30), "float64")
npy("float16.npy", grey8.astype("f2") / -7, "float32")
npy("version-2.npy", grey, version=(2, 0))
npy("version-3.npy", grey, version=(3, 0))
for name, array in {"stack.npy": stack, "fortran-stack.npy": np.asfortranarray(stack)}.items():
    np.save(name, array)
    expect(name, stack[3], page=3, pages=5)

png16("grey16.png", grey, 0)
expect("grey16.png", grey)
png16("rgb16.png", rgb, 2)
expect("rgb16.png", rgb)
png16("grey16-alpha.png", rgb[..., :2], 4)
expect("grey16-alpha.png", rgb[..., 0])
Image.fromarray(rgb8[..., :2], "LA").save("grey-alpha.png")
expect("grey-alpha.png", rgb8[..., 0])
Image.fromarray(np.dstack([rgb8, grey8])).save("rgba.png")
expect("rgba.png", rgb8)
Image.fromarray(rgb8).quantize(16).save("palette.png")
expect("palette.png", np.array(Image.open("palette.png").convert("RGB")))

# Flat 8 x 8 blocks survive JPEG exactly. Orientation 6 asks for a quarter turn clockwise.
blocks = np.kron(grey8[:2, :3], np.ones((8, 8), "u1"))
exif = Image.Exif()
exif[0x0112] = 6
Image.fromarray(blocks).save("rotated.jpg", quality=100, exif=exif)
expect("rotated.jpg", np.rot90(blocks, -1))

Image.fromarray(rgb8).save("photo.jpg")
Image.fromarray(grey8).save("lzw.tif", compression="tiff_lzw")
np.save("complex.npy", grey.astype(complex))
np.save("five-axes.npy", np.zeros((2, 2, 2, 5, 5)))
tifffile.imwrite("int64.tif", grey.astype("i8"))
tifffile.imwrite("huge.tif", grey)
with tifffile.TiffFile("huge.tif", mode="r+b") as file:
    for tag in ("ImageWidth", "ImageLength"):
        file.pages[0].tags[tag].overwrite(60000)
png16("huge.png", grey, 0)
with open("huge.png", "r+b") as file:
    header = b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 16, 0, 0, 0, 0)
    file.seek(12)
    file.write(header + struct.pack(">I", zlib.crc32(header)))
with open("huge.npy", "wb") as file:
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<u2", "fortran_order": False, "shape": (60000, 60000)}
    )

print(json.dumps(expected))
