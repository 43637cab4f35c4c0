"""Every block of code in the README and the docs is run, here or as part of an example."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

# The files that a block of each language may quote. CTest builds and runs them all.
QUOTABLE = {
    "cpp": "docs/examples/*.[ch]pp",
    "c": "docs/examples/*.c",
    "fortran": "docs/examples/*.f90",
    "cmake": "tests/consumer/CMakeLists.txt",
}
# These lines install, or make the build that is being tested.
SETUP = re.compile(r"(sudo apt|pip |auditwheel |\./dev |cmake -S |cmake --build )")
# The part of the build that a word in a shell line needs.
PARTS = {
    "nearcell ": "CLI",
    "gfortran": "FORTRAN",
    "nearcell-lmp": "LAMMPS",
    "nearcell-mpi": "MPI",
}
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    # Of a line that runs many tests again, one test is enough.
    "GTEST_TOTAL_SHARDS": "1000",
    "GTEST_SHARD_INDEX": "0",
}


def blocks(page, *languages):
    found = re.findall(r"^ *```(.*?)\n(.*?)^ *```$", page.read_text(), re.DOTALL | re.MULTILINE)
    return [block for block in found if not languages or block[0] in languages]


def unindented(text):
    return "\n" + "".join(line.strip() + "\n" for line in text.splitlines())


@each_page
def test_each_block_is_of_a_kind_that_runs(page):
    """`text` is for formulas and output."""
    assert {language for language, _ in blocks(page)} <= {
        *QUOTABLE,
        "sh",
        "python",
        "pycon",
        "text",
    }


@each_page
def test_compiled_code_quotes_an_example(page):
    """A blank line may stand for lines that are left out."""
    for language, code in blocks(page, *QUOTABLE):
        parts = [unindented(part) for part in code.split("\n\n")]
        examples = [unindented(path.read_text()) for path in ROOT.glob(QUOTABLE[language])]
        assert any(all(part in example for part in parts) for example in examples), code


@each_page
def test_sessions_print_what_they_show(page):
    text = "\n".join(code for _, code in blocks(page, "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, page.name, None, 0)
    assert doctest.DocTestRunner().run(session).failed == 0


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name
)
def test_scripts_run(page, tmp_path):
    """The blocks of a page run in turn, in a folder that looks like a built checkout."""
    build = Path(os.environ.get("NEARCELL_BUILD", ROOT / "build"))
    cache = (build / "CMakeCache.txt").read_text()
    (tmp_path / "build").symlink_to(build)
    (tmp_path / "docs").symlink_to(ROOT / "docs")
    environment = os.environ | ENVIRONMENT
    environment |= {"HOME": str(tmp_path), "PATH": f"{build}:{os.environ['PATH']}"}
    for language, code in blocks(page, "sh", "python"):
        command = [sys.executable, "-c", code]
        if language == "sh":
            for option in re.findall(r"-D(NEARCELL_\w+)", code):
                assert f"\n{option}:" in cache
            lines = code.replace("\\\n", "").splitlines()
            script = "\n".join(line for line in lines if not SETUP.match(line))
            for word, part in PARTS.items():
                if word in script and f"NEARCELL_BUILD_{part}:BOOL=ON" not in cache:
                    pytest.skip(f"needs NEARCELL_BUILD_{part}")
            command = ["bash", "-euxo", "pipefail", "-c", script]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True, timeout=300)


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
