"""Luanti's server loads the world in `save` on loopback, and inspect.lua says what it finds there."""

from pathlib import Path

import luanti_server

luanti_server.run("inspect.lua", {})
print(Path("save/found.json").read_text())
