"""The rules of the source tree that import-linter does not hold."""

import ast
import graphlib
import re
from functools import cache

import grimp

from selfid.agents import AGENTS
from tests.stages.base import PROJECT

SOURCES = {
    ".".join(path.relative_to(PROJECT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (PROJECT / "selfid").rglob("*.py")
}
SLOW_LIBRARIES = {
    "ctypes",
    "http",
    "json",
    "mmap",
    "shlex",
    "shutil",
    "sqlite3",
    "termios",
    "tomlkit",
    "tomllib",
    "websocket",
    "yaml",
}
LAZY_TABLES = {"selfid.observe.snapshot"}  # those of the drivers need no import statement
TICKET_PATH = {"selfid.observe.caller", "selfid.observe.tickets", "selfid.commands.claim", "selfid.commands.init"}


@cache
def imports():
    """With those inside functions and those for type checking."""
    return grimp.build_graph("selfid", include_external_packages=True, cache_dir=None)


def deferred_imports(path):
    functions = (node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.FunctionDef))
    for node in (node for function in functions for node in ast.walk(function)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            whole = [name for alias in node.names if (name := f"{node.module}.{alias.name}") in SOURCES]
            yield from whole or [node.module]


def loads_a_slow_library(module):
    reached = imports().find_upstream_modules(module) if module in SOURCES else {module.partition(".")[0]}
    return bool(reached & SLOW_LIBRARIES)


def test_at_most_ten_modules_are_at_the_top():
    assert len(list((PROJECT / "selfid").glob("*.py"))) <= 10


def test_there_is_no_import_circle():
    graph = {module: imports().find_modules_directly_imported_by(module) for module in SOURCES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) >= set(SOURCES)


def test_an_import_is_deferred_only_where_it_saves_much():
    needless = [
        (module, imported)
        for module, path in SOURCES.items()
        if not module.startswith("selfid.cli") and module not in LAZY_TABLES | TICKET_PATH
        for imported in deferred_imports(path)
        if not loads_a_slow_library(imported)
    ]
    assert needless == []


def test_only_an_agents_own_module_and_row_know_it():
    names = re.compile("|".join(rf"\b{name}(\b|_)" for name in AGENTS), re.IGNORECASE)
    knowing = {
        module
        for module, path in SOURCES.items()
        if not module.startswith("selfid.agents")
        for text in texts_in_code(path)
        if names.search(text)
    }
    assert knowing == {"selfid.terminals.herdr.reports"}  # which has what herdr makes of each


def test_only_the_system_package_tells_linux_from_macos():
    asking = re.compile(r'sys\.platform|"/proc\b|"~/Library|"/Applications')
    knowing = {module for module, path in SOURCES.items() if asking.search(path.read_text())}
    assert {module.rpartition(".")[0] for module in knowing} == {"selfid.system"}


def texts_in_code(path):
    """The string constants, without docstrings and the examples of the help."""
    nodes = list(ast.walk(ast.parse(path.read_text())))
    prose = {
        id(node.value)
        for node in nodes
        if isinstance(node, ast.Expr) or (isinstance(node, ast.keyword) and node.arg == "example")
    }
    constants = (node for node in nodes if isinstance(node, ast.Constant) and id(node) not in prose)
    return [node.value for node in constants if isinstance(node.value, str)]
