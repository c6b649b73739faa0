"""On PYTHONPATH, this gives every process that imports selfid the answers of a Mac. Other processes are left alone."""

import sys
from importlib.machinery import PathFinder


class AfterImport:
    """Changes a module once it has been imported, so that selfid still imports only what it would by itself."""

    def __init__(self):
        self.changes = {"selfid.system": self.start}

    def start(self, system):
        import simulated_macos

        for name, change in simulated_macos.start(system).items():
            if name in sys.modules:
                change(sys.modules[name])
            else:
                self.changes[name] = change

    def find_spec(self, name, path=None, target=None):
        if name not in self.changes:
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_change(module):
            execute(module)
            self.changes.pop(name)(module)

        spec.loader.exec_module = execute_and_change
        return spec


sys.meta_path.insert(0, AfterImport())
