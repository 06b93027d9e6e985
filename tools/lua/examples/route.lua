-- Opens the depot's vault, routes to it, and lets a script block the doorway for a while.
-- Run it as `lua5.4 route.lua graphs/depot.graph`.
local nodegraph = require "nodegraph"

local graph = assert(nodegraph.load(arg[1] or "graphs/depot.graph"))
local world = nodegraph.world(graph)
world:set { gate = "vault_door", open = true }

local trip = { from = { -900, -500, 0 }, to = "vault" }
for _, leg in ipairs(world:route(trip).legs) do
  print(("%s to (%.0f, %.0f, %.0f)"):format(leg.move, table.unpack(leg.to)))
end

do
  local script <close> = world:script("cave-in")
  script:add_blocker { box = { centre = { 688, 208, 48 }, size = { 96, 48, 96 } } }
  print("while the script runs: " .. world:route(trip).status)
end
print("once it has stopped: " .. world:route(trip).status)
