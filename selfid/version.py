__version__ = "0.2.0"

VERSION_LINE = f"selfid {__version__}"
