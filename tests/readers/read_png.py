"""Prints the channels that pypng finds in a PNG file, as JSON."""

import json
import sys

import png

_, _, rows, info = png.Reader(filename=sys.argv[1]).read()
print(json.dumps({"bits": info["bitdepth"], "channels": info["planes"], "rows": [list(row) for row in rows]}))
