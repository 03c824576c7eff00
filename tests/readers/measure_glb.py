"""Prints what trimesh finds in a binary glTF file, as JSON. It merges no vertices."""

import json
import sys

import trimesh

mesh = trimesh.load_scene(sys.argv[1], process=False).to_mesh()
closed = mesh.is_watertight and mesh.is_winding_consistent
found = {"triangles": len(mesh.faces), "closed": closed, "area": mesh.area, "bounds": mesh.bounds.round(2).tolist()}
print(json.dumps(found | ({"volume": mesh.volume, "euler": mesh.euler_number} if closed else {})))
