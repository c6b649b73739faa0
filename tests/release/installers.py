"""pip, pipx and uv, each installing into a scratch folder and returning the folder that holds `selfid`."""

import ast
import os
import subprocess
import sys
from functools import cache

UV_NAMES = {
    "index-url": "UV_DEFAULT_INDEX",
    "extra-index-url": "UV_INDEX",
    "find-links": "UV_FIND_LINKS",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
}


def run(*argv, folder, **env):
    done = subprocess.run(
        list(map(str, argv)), cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def module(name, *words, folder, **env):
    return run(sys.executable, "-m", name, *words, folder=folder, **env)


@cache
def _pip_settings_for_uv():
    """pip and pipx read the machine's pip settings by themselves; uv does not."""
    listed = dict(line.split("=", 1) for line in module("pip", "config", "list", folder="/").splitlines())
    return {
        variable: ("," if key == "find-links" else " ").join(ast.literal_eval(listed[f"{section}.{key}"]).split())
        for section in ("global", "install", ":env:")
        for key, variable in UV_NAMES.items()
        if f"{section}.{key}" in listed and variable not in os.environ
    }


def pip(source, folder):
    module("venv", "--without-pip", folder, folder=folder)
    module("pip", "--python", folder / "bin/python", "install", "--no-compile", source, folder=folder)
    return folder / "bin"


def pipx(source, folder):
    places = {f"PIPX_{name.upper()}": str(folder / name) for name in ("home", "bin_dir", "man_dir", "completion_dir")}
    shared = str(folder.parent / "pipx-shared")
    module("pipx", "install", source, folder=folder, PIPX_DEFAULT_BACKEND="pip", PIPX_SHARED_LIBS=shared, **places)
    return folder / "bin_dir"


def uv(source, folder):
    places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": folder / "bin", "UV_CACHE_DIR": folder.parent / "uv"}
    env = _pip_settings_for_uv() | {name: str(place) for name, place in places.items()}
    module("uv", "tool", "install", "--python", sys.executable, source, folder=folder, **env)
    return folder / "bin"
