"""Luanti's server loads the world in `save` on loopback, and probe.lua reads back what `blocks.npy` should hold."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np

Path("save/worldmods/probe").mkdir()
shutil.copy(Path(__file__).with_name("probe.lua"), "save/worldmods/probe/init.lua")
shutil.copy("expected.json", "save")
with socket.socket(type=socket.SOCK_DGRAM) as free:
    free.bind(("127.0.0.1", 0))
    port = free.getsockname()[1]
# Liquids and plants stay as they are for as long as the test takes.
settings = "bind_address = 127.0.0.1\nipv6_server = false\nserver_announce = false\nliquid_update = 1000\n"
Path("minetest.conf").write_text(f"{settings}port = {port}\n")

# Debian's launcher would add the system's settings, so the real binary comes first.
server = shutil.which("minetestserver", path=f"/usr/lib/minetest:{os.environ['PATH']}:/usr/games")
command = [server, "--config", "minetest.conf", "--world", "save", "--logfile", ""]
run = subprocess.run(command, env={"HOME": os.getcwd()}, capture_output=True, text=True, timeout=200, check=False)
assert run.returncode == 0 and "ERROR" not in run.stderr, run.stderr

probed = json.loads(Path("save/found.json").read_text())
ids, nodes = np.unique(np.array(Path("save/nodes.txt").read_text().split(), dtype=int), return_inverse=True)
found = np.array([probed["names"][str(number)] for number in ids])[nodes]
wanted = np.array(json.loads(Path("expected.json").read_text())["targets"])[np.load("blocks.npy").ravel()]
print(json.dumps(probed["found"] | {"same": int((found == wanted).sum())}))
