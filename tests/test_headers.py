"""The include structure of the C++ engine. import-linter checks the Python package."""

import re
from pathlib import Path

INCLUDE_DIRECTORY = Path(__file__).parents[1] / "cpp/include/pyrank"
LAYERS = ["core", "data mcmc ordering tournament", "loss rules mallows utility", "study"]


def list_includes(header):
    return re.findall(r"#include <pyrank/(.*)>", header.read_text("utf-8"))


def test_header_includes_only_its_own_area_and_lower_layers():
    depths = {area: depth for depth, layer in enumerate(LAYERS) for area in layer.split()}
    dependencies = {
        (header.relative_to(INCLUDE_DIRECTORY).parts[0], Path(name).parts[0])
        for header in INCLUDE_DIRECTORY.glob("*/**/*.hpp")
        for name in list_includes(header)
    }
    assert {area for area, _ in dependencies} == depths.keys()
    violations = [
        (area, included)
        for area, included in dependencies
        if included != area and depths[included] >= depths[area]
    ]
    assert violations == []


def test_umbrella_header_includes_every_header():
    headers = set(INCLUDE_DIRECTORY.rglob("*.hpp"))
    included = {INCLUDE_DIRECTORY / name for header in headers for name in list_includes(header)}
    assert headers - included == {INCLUDE_DIRECTORY / "pyrank.hpp"}
