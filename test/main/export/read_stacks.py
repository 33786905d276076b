"""For each export named on standard input, validates its stacks and prints what readers see."""

import csv
import hashlib
import json
import sys
import traceback
from pathlib import Path

import bioio_ome_tiff
import bioio_ome_zarr
import numpy
import ome_types
import tifffile
import yaozarrs
import zarr
from bioio import BioImage
from lxml import etree
from ome_zarr_models.v05.image import Image

SCHEMA = etree.XMLSchema(file=str(Path(ome_types.__file__).with_name("ome-2016-06.xsd")))


def describe(pixels):
    planes = pixels.reshape(-1, *pixels.shape[-2:])
    return {
        "shape": pixels.shape,
        "dtype": str(pixels.dtype),
        "digests": [hashlib.sha256(numpy.ascontiguousarray(each)).hexdigest() for each in planes],
        "corners": [float(each[0, 0]) for each in planes],
    }


def by_bioio(path, reader, pixels):
    image = BioImage(path, reader=reader)
    assert numpy.array_equal(image.get_image_data("TCZYX"), pixels, equal_nan=True)
    return {"channels": list(image.channel_names), "zyx": list(image.physical_pixel_sizes)}


def read_tiff(path):
    with tifffile.TiffFile(path) as tiff:
        [series] = tiff.series
        assert series.kind == "ome"
        assert series.axes == "".join(axis for axis in "TCZYX" if axis in series.axes)
        levels = [
            level.asarray().reshape([level.sizes.get(name, 1) for name in "TCZYX"])
            for level in series.levels
        ]
        xml, is_big = tiff.ome_metadata, tiff.is_bigtiff

    # Bio-Formats takes the pages in order if any plane is missing.
    pages = tifffile.imread(path, key=slice(None), is_ome=False).reshape(levels[0].shape)
    assert numpy.array_equal(pages, levels[0], equal_nan=True)

    # It also breaks numeric references, and then takes the file for a plain TIFF.
    assert "&#" not in xml

    root = etree.fromstring(xml.encode())
    SCHEMA.assertValid(root)
    ome_types.from_xml(xml)
    return {
        **describe(levels[0]),
        # bioio adds an axis for every size of 1, and so reads no OME-TIFF of one row.
        **(by_bioio(path, bioio_ome_tiff.Reader, levels[0]) if levels[0].shape[3] > 1 else {}),
        "reduced": [describe(level) for level in levels[1:]],
        "isBig": is_big,
        "name": root.find("{*}Image").get("Name"),
        "pixels": dict(root.find(".//{*}Pixels").attrib),
        "planes": [dict(each.attrib) for each in root.iterfind(".//{*}Plane")],
        "pages": [int(each.get("IFD")) for each in root.iterfind(".//{*}TiffData")],
        **{
            each.get("Namespace"): {pair.get("K"): pair.text for pair in each.iterfind(".//{*}M")}
            for each in root.iterfind(".//{*}MapAnnotation")
        },
    }


def read_zarr(path):
    yaozarrs.validate_zarr_store(path)
    group = zarr.open_group(path, mode="r")
    Image.from_zarr(group)

    [multiscale] = group.attrs["ome"]["multiscales"]
    levels = [group[dataset["path"]][:] for dataset in multiscale["datasets"]]
    return {
        **describe(levels[0]),
        **by_bioio(path, bioio_ome_zarr.Reader, levels[0]),
        **group.attrs,
        "reduced": [describe(level) for level in levels[1:]],
        "chunks": group["0"].nchunks_initialized,
    }


def read_export(folder):
    readers = {".tif": read_tiff, ".zarr": read_zarr}
    with open(folder / "planes.csv", newline="", encoding="utf-8") as file:
        planes = list(csv.DictReader(file, strict=True))

    stacks = (folder / "stacks").iterdir()
    found = {path.name.rsplit(".", 2)[0]: readers[path.suffix](path) for path in stacks}
    return {"stacks": found, "planes": planes}


for line in sys.stdin:
    try:
        answer = read_export(Path(json.loads(line)))
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(json.loads(json.dumps(answer), parse_constant=str)), flush=True)
