-- A mod that gives every node in the area of expected.json the update that a player's digging beside it would.

local folder = minetest.get_worldpath()
local expected = minetest.parse_json(io.open(folder .. "/expected.json"):read("*a"))
local from, shape = expected.from, expected.shape
local low = vector.new(from[1], from[2], -from[3] - shape[2])
local high = vector.new(from[1] + shape[3] - 1, from[2] + shape[1] - 1, -1 - from[3])

local FLOW_SECONDS = 1.5

local function find(first, last, group)
	return minetest.find_nodes_in_area(first, last, "group:" .. group)
end

-- How many nodes of a group there are, and how many of them the game takes away.
local function shake(group)
	local all, gone = 0, 0
	for y = low.y, high.y do
		for _, position in ipairs(find(vector.new(low.x, y, low.z), vector.new(high.x, y, high.z), group)) do
			all, gone = all + 1, gone + (minetest.check_single_for_falling(position) and 1 or 0)
		end
	end
	return all, gone
end

local function probe()
	local found = {}
	found.loose, found.fell = shake("falling_node")
	found.attached, found.dropped = shake("attached_node")
	for _, position in ipairs(find(low, vector.new(high.x, low.y + 2, high.z), "liquid")) do
		minetest.transforming_liquid_add(position)
	end
	minetest.after(FLOW_SECONDS, function()
		-- Nearer to the edge, liquids can also run down outside the area.
		found.leaked = #find(vector.offset(low, 2, -8, 2), vector.new(high.x - 2, low.y - 1, high.z - 2), "liquid")
		minetest.safe_file_write(folder .. "/found.json", minetest.write_json(found))
		minetest.request_shutdown()
	end)
end

minetest.after(0, function()
	minetest.emerge_area(vector.subtract(low, 16), vector.add(high, 16), function(_, _, remaining)
		if remaining == 0 then
			minetest.after(0, probe)
		end
	end)
end)
