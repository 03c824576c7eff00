"""Luanti's server loads the world in `save`, and shake.lua counts what falls, drops or runs out under it."""

from pathlib import Path

import luanti_server

luanti_server.run("shake.lua", {"liquid_update": 0.05, "dedicated_server_step": 0.02})
print(Path("save/found.json").read_text())
