"""Prints an export as JSON, as tifffile, h5py and Python's own parsers read it."""

import csv
import hashlib
import json
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy
import tifffile

folder = Path(sys.argv[1])


def digest(plane):
    return hashlib.sha256(numpy.ascontiguousarray(plane)).hexdigest()


def read_tiff(path):
    with tifffile.TiffFile(path) as tiff:
        assert tiff.series[0].kind == "ome"
        image = tiff.series[0].asarray(squeeze=False)
        xml = ElementTree.fromstring(tiff.ome_metadata)
        tags = tiff.pages[0].tags
        count, length = tags["XResolution"].value
        resolution = [count / length, tags["ResolutionUnit"].value.name]

    planes = image.reshape(-1, *image.shape[-3:-1])
    return {
        "dtype": str(image.dtype),
        "shape": planes.shape,
        "resolution": resolution,
        "planes": [digest(plane) for plane in planes],
        "pixels": xml.find(".//{*}Pixels").attrib,
        "plane": xml.find(".//{*}Plane").attrib,
        "channels": [channel.get("Name") for channel in xml.findall(".//{*}Channel")],
        **{
            each.get("Namespace"): {pair.get("K"): pair.text for pair in each.findall(".//{*}M")}
            for each in xml.findall(".//{*}MapAnnotation")
        },
    }


def read_csv(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.reader(file, strict=True))


def read_hdf5(node):
    attributes = {f"@{name}": numpy.asarray(value).tolist() for name, value in node.attrs.items()}
    if isinstance(node, h5py.Group):
        return {**attributes, **{name: read_hdf5(child) for name, child in node.items()}}
    if h5py.check_string_dtype(node.dtype):
        return {**attributes, "value": numpy.asarray(node.asstr()[()]).tolist()}

    value = [digest(plane) for plane in node] if node.ndim == 3 else node[()].tolist()
    return {**attributes, "dtype": str(node.dtype), "shape": node.shape, "value": value}


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.found = {"tags": [], "attributes": [], "text": ""}
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.found["tags"].append(tag)
        self.found["attributes"] += [f"{name}={value[:40]}" for name, value in attributes]

    def handle_data(self, data):
        self.found["text"] += data


everything = {
    "tiff": [read_tiff(path) for path in sorted(folder.glob("frames/*"))],
    "csv": {path.relative_to(folder).as_posix(): read_csv(path) for path in folder.rglob("*.csv")},
    "nexus": read_hdf5(h5py.File(folder / "run.nxs")),
    "record": [
        json.loads(line) for line in (folder / "record.jsonl").read_text("utf-8").splitlines()
    ],
    "report": Page((folder / "report.html").read_text("utf-8")).found,
}
print(json.dumps(json.loads(json.dumps(everything), parse_constant=str)))
