"""Writes TIFFs as microscopes do, and prints each one's pixel size in um and its pages' means.

Wherever tifffile understands a vendor's metadata, the size is the one that it reads back.
"""

import json
import struct

import numpy as np
import tifffile

stack = np.random.default_rng(1).integers(0, 4096, (3, 24, 32), dtype="u2")
picture = stack[0]
expected = {}


def expect(name, size, pages=(picture,)):
    size = (size, size) if isinstance(size, (int, float)) else size
    sizes = size if isinstance(size, list) else [size] * len(pages)
    expected[name] = [
        {"size": each, "mean": page.mean()} for each, page in zip(sizes, pages, strict=False)
    ]


def write(name, *tags, data=picture, **options):
    """A tag is a code and its bytes, or else as tifffile takes it."""
    extra = [(tag[0], 2, 0, tag[1], True) if len(tag) == 2 else (*tag, True) for tag in tags]
    tifffile.imwrite(
        name, data, extratags=extra, **{"metadata": None, "photometric": "minisblack", **options}
    )


def patch(name, code, count=None, value=None, new_code=None):
    with tifffile.TiffFile(name) as file:
        at = file.pages[0].tags[code].offset
    with open(name, "r+b") as file:
        for offset, layout, number in [(0, "<H", new_code), (4, "<I", count), (8, "<I", value)]:
            if number is not None:
                file.seek(at + offset)
                file.write(struct.pack(layout, number))


def append(name, content):
    with open(name, "ab") as file:
        at = file.tell()
        file.write(content)
    return at


def read(name, metadata):
    with tifffile.TiffFile(name) as file:
        return getattr(file, metadata)


def microns(*metres):
    return tuple(1e6 * each for each in metres)


def ome(*series, root=""):
    images = "".join(
        f'<Image><Pixels SizeX="32" SizeY="24" {size}>{data}</Pixels></Image>'
        for size, data in series
    )
    return f'<?xml version="1.0"?><OME {root}>{images}</OME>'.encode()


def micro_manager(name, size, per_cm, xml, plane=None, **options):
    """The first page has two descriptions, and the resolution is in whole pixels per centimetre."""
    tags = [(271, b"ImageJ=1.51s\nunit=um\n")] + (
        [(51123, json.dumps(plane).encode())] if plane else []
    )
    write(
        name,
        *tags,
        description=xml,
        resolution=((per_cm, 1), (per_cm, 1)),
        resolutionunit=3,
        **options,
    )
    patch(name, 271, new_code=270)
    expect(name, size, options.get("data", [picture]))


micro_manager("mm-ome-stack.tif", 0.1083, 92336, ome(('PhysicalSizeX="0.1083"', "")), data=stack)
micro_manager("mm-plane.tif", 6.45, 1550, b" ", {"Binning": 1, "PixelSizeUm": 6.45})
micro_manager("mm-1.4-plane.tif", 6.45, 1550, b" ", {"PixelSizeUm": "6.45"})
micro_manager(
    "mm-second-position.tif", 0.5, 20000, b'<OME><BinaryOnly MetadataFile="a.ome.tif"/></OME>'
)
micro_manager("mm-one-micron.tif", 1, 10000, ome(('PhysicalSizeX="1.0"', "")))
micro_manager("mm-zero.tif", None, 2**32 - 1, ome(("", "")), {"PixelSizeUm": 0})
micro_manager("mm-zero-no-plane.tif", None, 2**32 - 1, ome(("", "")))
micro_manager("mm-unset.tif", None, 10000, ome(("", "")))
micro_manager("mm-cut-off.tif", 0.5, 20000, b" ")
with tifffile.TiffFile("mm-cut-off.tif") as file:
    link = file.pages[0].offset + 2 + 12 * len(file.pages[0].tags)
empty = append("mm-cut-off.tif", bytes(64))
with open("mm-cut-off.tif", "r+b") as file:
    file.seek(link)
    file.write(struct.pack("<I", empty))

for index, (unit, size) in enumerate(
    [
        ("µm", 2),
        ("&#181;m", 2),
        ("&#xB5;m", 2),
        ("Å", 2e-4),
        ("&#197;", 2e-4),
        ("mm", 2e3),
        ("in", 50800),
        ("pixel", None),
        ("reference frame", None),
    ]
):
    sizes = " ".join(f'PhysicalSize{axis}="2" PhysicalSize{axis}Unit="{unit}"' for axis in "XY")
    write(f"ome-unit-{index}.tif", description=ome((sizes, "<TiffData/>")))
    expect(f"ome-unit-{index}.tif", size)


def planes(ifd, file):
    return f'<TiffData IFD="{ifd}"><UUID FileName="{file}.tif">urn:{file}</UUID></TiffData>'


write(
    "ome-one-of-a-set.tif",
    data=stack,
    description=ome(
        ('PhysicalSizeX="9"', planes(0, "other")),
        ('PhysicalSizeX="2"', planes(0, "own") + planes(2, "own")),
        ('PhysicalSizeX="3"', planes(1, "own")),
        root='UUID="urn:own"',
    ),
)
expect("ome-one-of-a-set.tif", [(2, 2), (3, 3), (2, 2)], stack)

for index, (unit, per_unit, size) in enumerate(
    [
        (b"micron", 4, 0.25),
        (b"Microns", 4, 0.25),
        (b"UM", 4, 0.25),
        (b"um\r", 4, 0.25),
        (b"micrometres", 4, 0.25),
        (b"\\u00B5m", 4, 0.25),
        (b"\\u03bcm", 4, 0.25),
        (b"\xb5m", 4, 0.25),
        (b"\xb5", 4, 0.25),
        ("µm".encode(), 4, 0.25),
        ("μm".encode(), 4, 0.25),
        (b"Nanometer", 4, 25e-5),
        (b"millimeters", 4, 250),
        (b"centimeter", 4000, 2.5),
        (b"meter", 4000, 250),
        (b"\\u00C5", 4, 25e-6),
        (b"\\u212B", 4, 25e-6),
        (b"\xc5", 4, 25e-6),
        ("Ångström".encode(), 4, 25e-6),
        (b"inch", 50800, 0.5),
        (b"inch", 72, None),
        (b"inch", 96, None),
        (b"inch", 300, None),
        (b"cm", 118.11, None),
        (b"pixel", 1, None),
        (b"1/nm", 4, None),
        (b"nm-1", 4, None),
        (b"microns^-1", 4, None),
        (b"microseconds", 4, None),
        (b"um\nyunit=sec", 4, None),
        (b"um\nyunit=nm", 4, (0.25, 25e-5)),
    ]
):
    write(
        f"imagej-unit-{index}.tif",
        description=b"ImageJ=1.54f\nunit=" + unit + b"\n",
        resolution=(per_unit, per_unit),
        resolutionunit=1,
        byteorder=">",
    )
    expect(f"imagej-unit-{index}.tif", size)

write("centimetres-alone.tif", resolution=(20000, 20000), resolutionunit=3)
expect("centimetres-alone.tif", None)

for name, data, order in [
    ("one-directory.tif", stack, ">"),
    ("one-directory-float.tif", stack / np.float32(7), "<"),
]:
    tifffile.imwrite(
        name,
        data,
        imagej=True,
        truncate=True,
        byteorder=order,
        resolution=(2, 2),
        metadata={"unit": "um"},
    )
    expect(name, 0.5, tifffile.imread(name).astype(float))
write("one-page-of-a-stack.tif", description="ImageJ=1.54f\nimages=3\n")
expect("one-page-of-a-stack.tif", None)

for name, data in [
    ("rgb-one-format.tif", stack.astype("i2") - 999),
    ("rgb-float-one-format.tif", stack / np.float32(7)),
]:
    write(name, data=np.moveaxis(data, 0, 2), photometric="rgb")
    patch(name, 339, count=1, value=2 if data.dtype.kind == "i" else 3)
    patch(name, 258, count=1, value=8 * data.itemsize)
    expect(name, None, [tifffile.imread(name).astype(float)])

for code in (34680, 34682):
    ini = "[EScan]\r\nPixelWidth=1\r\n\r\n[Scan]\r\nPixelWidth=3.4e-009\r\nPixelHeight=3.5e-009\r\n"
    write(
        f"fei-{code}.tif", (code, f"{ini}[Image]\r\nResolutionX=32\r\nResolutionY=20\r\n".encode())
    )
    scan = read(f"fei-{code}.tif", "fei_metadata")["Scan"]
    expect(f"fei-{code}.tif", microns(scan["PixelWidth"], scan["PixelHeight"]))
write(
    "fei-navigation.tif",
    (34682, b"[IRBeam]\nHFW=0.032\nVFW=0.024\n[Image]\nResolutionX=32\nResolutionY=24\n"),
)
expect("fei-navigation.tif", 1000)

zeiss = "0\r\n0\r\n0\r\n2.5e-009\r\n100.0\r\nAP_FIB_PIXEL_SIZE\r\nFIB Pixel Size = 7.0 nm\r\n"
write("zeiss-old.tif", (34118, f"{zeiss}AP_PIXEL_SIZE\r\nPixel Size = 2.500 nm\r\n".encode()))
expect("zeiss-old.tif", 1e6 * read("zeiss-old.tif", "sem_metadata")[""][3] * 1024 / 32)
for unit, factor in [("pm", 1e-6), ("nm", 1e-3), ("µm", 1)]:
    name = f"zeiss-{factor}.tif"
    write(
        name,
        (
            34118,
            f"{zeiss}AP_IMAGE_PIXEL_SIZE\r\nImage Pixel Size = 744.2 {unit}\r\n".encode("latin1"),
        ),
    )
    expect(name, factor * read(name, "sem_metadata")["ap_image_pixel_size"][1])

tescan = b"\0\xff\x4f\0\0Device=MIRA3\nImageStripSize=4\nPixelSizeX=27.5e-9\nPixelSizeY=27.5e-9\n"
write("tescan.tif", (50431, 1, len(tescan), tescan))
expect("tescan.tif", 0.0275)

old, new = np.zeros(1, tifffile.TIFF.TVIPS_HEADER_V1), np.zeros(1, tifffile.TIFF.TVIPS_HEADER_V2)
new["Magic"], new["PixelSizeX"], new["PixelSizeY"], new["PhysicalPixelSizeX"] = (
    0xAAAAAAAA,
    1.5,
    1.75,
    15600,
)
for old["Version"] in (1, 2):
    name = f"tvips-{old['Version'][0]}.tif"
    write(name, (37706, 4, 1, 8), resolution=(4e6, 4e6), resolutionunit=3)
    patch(name, 37706, value=append(name, old.tobytes() + new.tobytes()))
header = read("tvips-2.tif", "tvips_metadata")
expect("tvips-2.tif", (header["PixelSizeX"] / 1e3, header["PixelSizeY"] / 1e3))
expect("tvips-1.tif", 0.0025)
write("tvips-damaged.tif", (37706, 4, 1, 10**9))
expect("tvips-damaged.tif", None)

for index, (unit, size) in enumerate(
    [(b"\xb5m", (2, 3)), (b"nm", (2e-3, 3e-3)), (b"1/nm", None), (b"", None)]
):
    write(
        f"gatan-{index}.tif",
        (65003, unit),
        (65004, unit),
        (65009, 12, 1, 2.0),
        (65010, 12, 1, 3.0),
        resolution=(72, 72),
    )
    expect(f"gatan-{index}.tif", size)

for name, exponent, size in [("olympus.tif", -9, 2.5), ("olympus-uncalibrated.tif", 0, 1)]:
    write(name, (33560, 4, 1, 8))
    general = append(name, struct.pack("<10xhdd", exponent, size, size) + bytes(100))
    patch(name, 33560, value=append(name, struct.pack("<4s54xhhhI", b"SIS0", 1, 1, 1, general)))
expect("olympus.tif", 1e6 * read("olympus.tif", "sis_metadata")["pixelsizex"])
expect("olympus-uncalibrated.tif", None)

for mode, size in [("MAG", 254 / 50000), ("DIFF", None)]:
    imaging = f"<ModeString>{mode}</ModeString><SelectorValue>50000</SelectorValue>"
    system = f"<ImageFormingSystem>{imaging}</ImageFormingSystem>"
    xml = f"<TemReporter><EosMode>eosTEM</EosMode>{system}</TemReporter>"
    write(f"jeol-{mode}.tif", description=xml, resolution=(100, 100), resolutionunit=2)
    expect(f"jeol-{mode}.tif", size)

info = np.zeros(1, tifffile.TIFF.CZ_LSMINFO)
info["MagicNumber"], info["StructureSize"], info["VoxelSizeX"], info["VoxelSizeY"] = (
    50350412,
    info.nbytes,
    2e-7,
    3e-7,
)
for name, info["ScanType"], size in [("plane.lsm", 0, (0.2, 0.3)), ("line-scan.lsm", 2, None)]:
    with tifffile.TiffWriter(name) as writer:
        tag = (34413, 1, info.nbytes, info.tobytes(), True)
        writer.write(
            stack[:2],
            photometric="minisblack",
            planarconfig="separate",
            metadata=None,
            extratags=[tag],
        )
        writer.write(picture[::4, ::4], subfiletype=1, metadata=None)
    patch(name, 258, value=append(name, struct.pack("<HH", 16, 16)))
    patch(name, 34413, new_code=34412)
    expect(name, [size, None], [stack[:2], picture[::4, ::4]])

for state in ["on", "off"]:
    settings = {
        "state": ("bool", state),
        "x": ("float", 0.645),
        "y": ("float", 0.645),
        "units": ("string", "um"),
    }
    props = "".join(
        f'<prop id="spatial-calibration-{k}" type="{t}" value="{v}"/>'
        for k, (t, v) in settings.items()
    )
    write(
        f"metaseries-{state}.tif",
        description=f"<MetaData><PlaneInfo>{props}</PlaneInfo></MetaData>",
        software="MetaSeries",
    )
    plane = read(f"metaseries-{state}.tif", "metaseries_metadata")["PlaneInfo"]
    expect(
        f"metaseries-{state}.tif",
        plane["spatial-calibration-x"] if plane["spatial-calibration-state"] else None,
    )

write("stack.stk", (33628, 4, 1, 8), (33629, 5, 1, (1, 1)))
append("stack.stk", stack[1:].tobytes())
values = append("stack.stk", struct.pack("<5I3s", 13, 40, 13, 20, 3, b"um"))
patch(
    "stack.stk",
    33629,
    count=3,
    value=append("stack.stk", struct.pack("<6I", 1, 1, 2460000, 0, 2460000, 0) * 3),
)
patch(
    "stack.stk",
    33628,
    count=4,
    value=append("stack.stk", struct.pack("<8I", 3, 1, 4, values, 5, values + 8, 6, values + 16)),
)
settings = read("stack.stk", "stk_metadata")
expect(
    "stack.stk", (settings["XCalibration"], settings["YCalibration"]), tifffile.imread("stack.stk")
)

write(
    "slide.svs",
    description="Aperio Image Library v12\r\n32x24|AppMag = 20|MPP = 0.4990|Left = 25.6",
    bigtiff=True,
)
expect(
    "slide.svs",
    tifffile.tifffile.svs_description_metadata(tifffile.tiffcomment("slide.svs"))["MPP"],
)

print(json.dumps(expected))
