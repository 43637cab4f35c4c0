"""No include points against the map of the code in how-it-works.md."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PUBLIC = ROOT / "lib/include"
SEARCHED = [ROOT, ROOT / "lib", ROOT / "tests", PUBLIC, *ROOT.glob("lib/*/**/include")]


def layers():
    """The folders of the map, lowest first."""
    table = (ROOT / "docs/how-it-works.md").read_text().split("## A map of the code")[1]
    cells = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    return [ROOT / folder for cell in cells for folder in re.findall(r"`(.*?)`", cell)]


def includes():
    """Each file of the project, with each of the project's files that it includes."""
    for top in ("kernels", "lib", "bench", "tests", "docs"):
        for file in (ROOT / top).rglob("*.[ch]pp"):
            for name in re.findall(r'^#include ["<](.*?)[">]', file.read_text(), re.MULTILINE):
                places = (folder / name for folder in [file.parent, *SEARCHED])
                if header := next((place for place in places if place.is_file()), None):
                    yield file, header.resolve()


def is_public(file):
    return "include" in file.relative_to(ROOT).parts


def test_includes_point_down():
    folders = layers()

    def level(file):
        levels = [n for n, folder in enumerate(folders) if file.is_relative_to(folder)]
        assert levels, f"{file} is not on the map"
        return levels[-1]

    found = [(file, header) for file, header in includes() if not is_public(header)]
    assert len(found) > 100
    assert [(file, header) for file, header in found if level(header) > level(file)] == []


def test_what_users_see_includes_only_public_headers():
    seen = [pair for pair in includes() if is_public(pair[0]) or pair[0].parent.name == "examples"]
    assert seen
    private = [(file, header) for file, header in seen if not is_public(header)]
    assert [(file, header) for file, header in private if header.parent != file.parent] == []


def test_the_command_and_the_adapters_search_only_through_the_public_classes():
    lib = ROOT / "lib"
    outside = [lib / name for name in ("adapters", "io", "cli", "workloads")]
    allowed = [*outside, lib / "base", lib / "parallel", lib / "geometry"]
    # It only passes bytes and errors between ranks.
    allowed.append(lib / "distributed/group.hpp")

    def is_in(file, places):
        return any(file.is_relative_to(place) for place in places)

    used = [pair for pair in includes() if is_in(pair[0], outside) and not is_public(pair[1])]
    assert used
    assert [(file, header) for file, header in used if not is_in(header, allowed)] == []
