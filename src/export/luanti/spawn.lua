-- Starts players on safe ground. Luanti's own setting for that holds for every world, so a world needs a mod.
-- Edit spawn.conf to move the place.

local settings = Settings(minetest.get_modpath("terrane") .. "/spawn.conf")
local spawn = minetest.string_to_pos(settings:get("spawn"))

local function place(player)
	local beds = rawget(_G, "beds")
	local has_bed = beds and beds.spawn and beds.spawn[player:get_player_name()]
	if has_bed or minetest.setting_get_pos("static_spawnpoint") then
		return false
	end
	player:set_pos(spawn)
	return true
end

minetest.register_on_newplayer(place)
minetest.register_on_respawnplayer(place)
