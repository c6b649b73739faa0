"""Imported as Python starts, this gives a process a Mac's answers once it imports selfid. Others are left alone."""

import sys
from importlib.machinery import PathFinder

PLATFORM = sys.platform


class AfterImport:
    """Changes a module once it has been imported, so that selfid still imports only what it would by itself."""

    def __init__(self):
        self.changes = {}

    def start(self):
        import simulated_macos

        for name, change in simulated_macos.start().items():
            if name in sys.modules:
                change(sys.modules[name])
            else:
                self.changes[name] = change
        sys.platform = "darwin"

    def find_spec(self, name, path=None, target=None):
        if name == "selfid" and "simulated_macos" not in sys.modules:
            self.start()
        if name not in self.changes:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_change(module):
            pretended, sys.platform = sys.platform, PLATFORM  # the module must load its code for this system
            execute(module)
            self.changes.pop(name)(module)
            sys.platform = pretended

        spec.loader.exec_module = execute_and_change
        return spec


sys.meta_path.insert(0, AfterImport())
