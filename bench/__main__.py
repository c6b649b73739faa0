"""Times selfid beside libtmux. Run it as `make bench`, or `make bench ONLY="commands agents"` for some parts."""

import sys

from bench.parts import PARTS

for name in sys.argv[1:] or PARTS:
    PARTS[name]()
