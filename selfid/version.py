__version__ = "0.1.0"

VERSION_LINE = f"selfid {__version__}"
