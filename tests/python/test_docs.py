"""The first example, the docstrings and the stubs say what the package does."""

import ast
import runpy
from pathlib import Path

import nearcell
from nearcell import _core

DOCS = Path(__file__).parents[2] / "docs"


def test_the_first_example(capsys):
    runpy.run_path(str(DOCS / "examples" / "first_list.py"))
    assert capsys.readouterr().out == "[1 2]\n[1.]\n"
    example = (DOCS / "examples" / "first_list.py").read_text()
    assert example.split("\n", 1)[1] in (DOCS.parent / "README.md").read_text()


def test_every_public_name_has_a_docstring_and_is_in_the_manual():
    manual = (DOCS / "python.md").read_text()
    for name in nearcell.__all__:
        assert len(getattr(nearcell, name).__doc__.split("\n\n", 1)[-1]) > 20, name
        assert name in manual


def parameters(function):
    """The positional names, and the keyword-only names with their defaults."""
    arguments = function.args
    keywords = zip(arguments.kwonlyargs, arguments.kw_defaults)
    return [a.arg for a in arguments.args], [(a.arg, ast.unparse(value)) for a, value in keywords]


def assert_stubs_match(nodes, scope):
    stubs = {node.name: node for node in nodes if hasattr(node, "name")}
    public = {name for name in vars(scope) if not name.startswith("_")} - {"version"}
    assert public <= stubs.keys()
    for name, stub in stubs.items():
        compiled = getattr(scope, name)
        if isinstance(stub, ast.ClassDef):
            assert_stubs_match(stub.body, compiled)
        elif not isinstance(compiled, property):
            signature = compiled.__doc__.splitlines()[0]
            assert parameters(stub) == parameters(ast.parse(f"def {signature}: ...").body[0])


def test_the_stubs_match_the_compiled_module():
    stubs = Path(nearcell.__file__).with_name("_core.pyi")
    assert_stubs_match(ast.parse(stubs.read_text()).body, _core)
