-- What the tests share. They run from the repository's root.
local nodegraph = require "nodegraph"

local support = { DEPOT = "graphs/depot.graph" }
support.graph = assert(nodegraph.load(support.DEPOT))

-- It fills the vault's doorway.
support.CRATE = { centre = { 688, 208, 48 }, size = { 96, 48, 96 } }

function support.open_world()
  local world = nodegraph.world(support.graph)
  world:set { gate = "vault_door", open = true }
  return world
end

function support.is_clear(world, phase, level)
  return world:reachable { from = "vent", to = "vault", phase = phase, level = level }
end

function support.equal(actual, expected)
  if actual ~= expected then
    error(("expected %s, and got %s"):format(tostring(expected), tostring(actual)), 2)
  end
end

function support.holds(text, words)
  if not tostring(text):find(words, 1, true) then
    error(("expected %q in: %s"):format(words, tostring(text)), 2)
  end
end

function support.raises(words, body, ...)
  local ok, message = pcall(body, ...)
  if ok or not tostring(message):find(words, 1, true) then
    error(("expected an error with %q, and got: %s"):format(words, ok and "none" or tostring(message)), 2)
  end
end

return support
