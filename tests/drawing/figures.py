"""Reading a diagram's SVG."""

import re
from xml.etree import ElementTree

import numpy as np


def groups(picture, kind):
    """The nodes, edges or clusters of the SVG, by id."""
    root = ElementTree.fromstring(picture.svg)
    return {g.get("id"): g for g in root.iterfind(".//{*}g") if g.get("class") == kind}


def texts(element):
    found = (text.text.replace("\xa0", " ").strip() for text in element.iterfind(".//{*}text"))
    return [text for text in found if text]


def all_texts(picture):
    return texts(ElementTree.fromstring(picture.svg))


def place(group):
    text = group.find(".//{*}text")
    return float(text.get("x")), float(text.get("y"))


def points(path):
    return np.array(re.findall(r"(-?[\d.]+),(-?[\d.]+)", path.get("d")), float)


def pixels(picture):
    root = ElementTree.fromstring(picture.svg)
    return [float(root.get(side).removesuffix("pt")) * 4 / 3 for side in ("width", "height")]
