#!/usr/bin/env bash
# Times Luanti's own generator (mapgen v7, with caves, biomes, ores and decorations, but no dungeons or light) as it
# fills a new SQLite world on one thread. It needs Debian's minetest-server and minetest-data, and listens on loopback.
set -euo pipefail
export LC_ALL=C

# Debian's launcher would add the system's settings, so the real binary comes first.
if ! server=$(PATH=/usr/lib/minetest:$PATH:/usr/games command -v minetestserver); then
  echo "Luanti is left out: install minetest-server and minetest-data to compare with it"
  exit
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
mkdir -p "$home/world/worldmods/timer"
printf '%s\n' 'gameid = minetest' 'backend = sqlite3' >"$home/world/world.mt"
cat >"$home/minetest.conf" <<CONF
bind_address = 127.0.0.1
port = $((20000 + RANDOM % 10000))
ipv6_server = false
server_announce = false
mg_name = v7
mg_flags = caves,nodungeons,nolight,decorations,biomes,ores
fixed_map_seed = 1
num_emerge_threads = 1
CONF
cat >"$home/world/worldmods/timer/init.lua" <<'LUA'
-- 480 by 400 by 480 nodes, in step with Luanti's own cubes of 80. Starting and stopping the server are not counted.
local low, high = vector.new(-272, -112, -272), vector.new(207, 287, 207)
local chunks = 480 * 400 * 480 / (16 * 384 * 16)
minetest.after(0, function()
  local started = os.clock()
  minetest.emerge_area(low, high, function(_, _, remaining)
    if remaining == 0 then
      minetest.safe_file_write(minetest.get_worldpath() .. "/rate", ("%.1f"):format(chunks / (os.clock() - started)))
      minetest.request_shutdown()
    end
  end)
end)
LUA

HOME=$home timeout 300 "$server" --config "$home/minetest.conf" --world "$home/world" --logfile "" >"$home/log" 2>&1 ||
  { tail "$home/log" >&2; exit 1; }
echo "Luanti: $(<"$home/world/rate") chunks of 16x384x16 per CPU-second"
