-- Graphs, and the worlds that share them.
local nodegraph = require "nodegraph"
local support = require "support"
local equal, holds, graph = support.equal, support.holds, support.graph

local tests = {}

function tests.bytes_load_as_the_file_does_unless_they_are_damaged(world)
  local file = assert(io.open(support.DEPOT, "rb"))
  local bytes = file:read("*a")
  file:close()
  local trip, loaded = { from = "spawn", to = "crane_cab" }, assert(nodegraph.from_bytes(bytes))
  loaded:warm()
  equal(nodegraph.world(loaded):route(trip).cost, world:route(trip).cost)

  local damaged, message, code = nodegraph.from_bytes(bytes:sub(1, -2))
  equal(damaged, nil)
  holds(message, "cut short")
  equal(code, "bad-graph")
end

function tests.a_file_that_will_not_load_is_named()
  local missing, message, code = nodegraph.load("graphs/missing.graph")
  equal(missing, nil)
  holds(message, "graphs/missing.graph: ")
  equal(code, "io")
end

function tests.a_graph_lists_its_entities_and_a_route_uses_them()
  local foundry = assert(nodegraph.load("graphs/foundry.graph"))
  local first = foundry:entities()[1]
  equal(first.kind, "jump_pad")
  equal(first.at[1], -450)
  equal(foundry:entities()[3].name, "hoist")
  equal(nodegraph.world(foundry):route({ from = "spawn", to = "store", buttons = true }).stops[1].entity, "b1")
end

function tests.a_graph_lists_its_names()
  equal(table.concat(graph:hulls(), " "), "human rat forklift drone")
  equal(table.concat(graph:gates(), " "), "shutter vault_door")
  equal(graph:node_count(), 42)
  equal(graph:node(graph:node("crane_cab").id).at[3], 320)
  equal(graph:node(0.0).name, "spawn")
  equal(graph:node(3).name, nil)
  for _, missing in ipairs { "attic", 42, -1, 0.5, 0 / 0 } do
    equal(graph:node(missing), nil)
  end
end

function tests.worlds_of_one_graph_share_no_state(world)
  equal(support.is_clear(nodegraph.world(graph)), false)
  equal(support.is_clear(world), true)
end

function tests.a_world_needs_a_graph()
  support.raises("bad argument", nodegraph.world, support.DEPOT)
end

return tests
