std = "luajit"
read_globals = { "minetest", "vector", "Settings", "VoxelArea", "VoxelManip" }
