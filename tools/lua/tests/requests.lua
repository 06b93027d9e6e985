-- Tables in and out, and what is refused.
local support = require "support"
local equal, holds, raises, is_clear = support.equal, support.holds, support.raises, support.is_clear

local tests = {}

function tests.a_route_is_plain_tables(world)
  local route = world:route { from = "spawn", to = "crane_cab" }
  local moves = {}
  for index, leg in ipairs(route.legs) do
    moves[index] = leg.move
  end
  equal(route.status, "arrived")
  equal(table.concat(moves, " "), "walk jump walk walk walk walk climb climb climb")
  equal(route.legs[4].gates[1], "shutter")
  equal(route.legs[#moves].node, support.graph:node("crane_cab").id)
  equal(getmetatable(route.legs), nil)
end

function tests.a_taut_route_is_shorter(world)
  local smoothed = world:route { from = "spawn", to = "crane_cab" }
  equal(world:route { from = "spawn", to = "crane_cab", taut = true }.length < smoothed.length, true)
end

function tests.questions_about_the_floor_give_points(world)
  equal(world:nearest_floor { at = { -300, 300, 20 }, radius = 50 }[3], 0)
  equal(world:nearest_floor { at = { -300, 300, 20 }, radius = 5 }, nil)
  equal(world:nearest_edge { at = { -300, 300, 0 }, radius = 500 }.kind, "wall")
  equal(world:reachable { from = "spawn", to = world:random_point { from = "spawn", radius = 300, seed = 7 } }, true)
end

function tests.null_is_nil(world)
  world:set { gate = "vault_door", open = false }
  local route = world:route { from = "spawn", to = "vault", explain = true }
  equal(route.status, "unreachable")
  equal(route.cost, nil)
  equal(route.blocked_by[1], "vault_door")
end

function tests.tables_and_json_share_a_world(world)
  equal(world:json('{"op": "set", "gate": "vault_door", "open": false}'), '{"ok":true}')
  equal(world:gate("vault_door").open, false)
  equal(is_clear(world), false)
  world:set { gate = "vault_door", locked = false }
  equal(world:gate("vault_door").locked, false)
  equal(world:json('{"op": "reachable", "from": "spawn", "to": "vault"}'), '{"reachable":true}')
end

function tests.nodes_and_links_are_edited_and_saved(world)
  world:set { gate = "vault_door", open = false, locked = true }
  equal(world:gate_state({ gate = "vault_door" }).locked, true)
  local hole = world:add_node { name = "hole", at = { -900, -500, 0 } }
  equal(world:add_link({ from = hole, to = "vault", move = "teleport", forced = true })[1], "human")
  world:remove_link { from = hole, to = "vault", one_way = true }
  world:restore { state = world:save() }
  equal(is_clear(world), false)
  world:restore_link { from = "hole", to = "vault" }
  equal(is_clear(world), true)
end

function tests.empty_tables_and_whole_floats_fit_their_fields(world)
  local trip = { from = 0.0, to = "vault", keys = {}, move_costs = {}, tag_costs = {}, budget = 1e6 }
  equal(world:reachable(trip), true)
  equal(trip.op, nil)
end

function tests.an_answer_of_one_field_is_that_field(world)
  world:route { from = "spawn", to = "vault", hold = "plan" }
  equal(world:check_route { route = "plan" }, true)
  equal(world:add_blocker { owner = "game", id = "crate", box = support.CRATE }, "crate")
  equal(world:check_route { route = "plan" }, false)
  equal(world:list_blockers({ owner = "game" })[1].id, "crate")
  equal(world:can_see { from = { -900, -500, 50 }, to = { 790, 480, 50 } }, false)
  equal(world:find_all({ from = "spawn", kind = "cover_low" })[1].node, "sandbags")
  world:add_follower { id = "guard", at = "spawn", to = "vent" }
  equal(world:bodies_at({ at = "spawn" })[1], "guard")
  equal(world:step({ seconds = 0.1 })[1].activity, "moving")
end

function tests.a_chase_gives_events_and_goes_on_the_same_after_a_restore(world)
  world:set_body { id = "player", at = "forecourt" }
  world:add_follower { id = "guard", at = "spawn", chase_body = "player", within = 60, speeds = { jump = 100 } }
  raises("(bad-value)", world.steer, world, { id = "guard", stop = true, acceleration = 0 })
  local later, events = support.open_world(), {}
  world:step { seconds = 3 }
  later:restore { state = world:save() }
  for _ = 1, 100 do
    local guard = world:step({ seconds = 0.1 })[1]
    equal(table.concat(later:step({ seconds = 0.1 })[1].at, " "), table.concat(guard.at, " "))
    for _, each in ipairs(guard.events or {}) do
      table.insert(events, each.event .. " " .. (each.move or guard.activity))
    end
  end
  equal(table.concat(events, ", "), "link_ended jump, arrived arrived")
end

function tests.the_nearest_goal_is_counted_from_1(world)
  equal(world:route_to_nearest({ from = "spawn", goals = { "vault", "forecourt" } }).goal, 2)
end

function tests.a_saved_state_is_a_string_that_keeps_what_a_phase_hides(world)
  world:add_blocker { owner = "game", id = "crate", box = support.CRATE }
  world:remove_blocker { owner = "game", id = "crate", phase = "dream" }
  local state, later = world:save(), support.open_world()
  equal(type(state), "string")
  equal(#later:restore({ state = state }).lost, 0)
  equal(is_clear(later), false)
  equal(is_clear(later, "dream"), true)
end

function tests.a_journey_crosses_into_an_added_level(world)
  world:add_level("annex", support.graph)
  raises("(duplicate-id)", world.add_level, world, "level", support.graph)
  equal(world:gate("vault_door", "annex").open, false)
  world:add_portal { name = "hatch", from = "vent", to = "vault", to_level = "annex" }
  equal(world:journey({ from = "spawn", to = "vault", to_level = "annex" }).sections[1]["then"].name, "hatch")
end

function tests.a_method_raises_a_string_that_blames_its_caller(world)
  local _, message = pcall(function()
    world:set { gate = "vault_dor", open = true }
  end)
  assert(message:find("requests%.lua:%d+: no gate is called .*vault_door.* %(unknown%-gate%)$"), message)
  raises("(unknown-gate)", world.gate, world, "hatch")
  raises("with `:`", world.route, { from = "spawn", to = "vault" })
end

function tests.request_and_json_return_their_refusals(world)
  local answer, message, code = world:request { op = "rout" }
  equal(answer, nil)
  holds(message, "did you mean `route`")
  equal(code, "bad-request")
  equal(world:request({ op = "reachable", from = "spawn", to = "vault" }).reachable, true)
  holds(world:json("{"), '"code":"syntax"')
  holds(world:json("[]"), '"code":"bad-request"')
end

function tests.what_json_cannot_say_is_refused(world)
  local loop = {}
  loop[1] = loop
  local function refuses(words, fields)
    fields.from, fields.to = fields.from or "spawn", "vault"
    raises(words, world.route, world, fields)
  end
  refuses("`from` holds a number that is not finite", { from = { 0, 0 / 0, 0 } })
  refuses("`budget` holds a number that is not finite", { budget = math.huge })
  refuses("`from` is not UTF-8", { from = "caf\233" })
  refuses("`keys` is nested too deeply", { keys = loop })
  refuses("`keys` must be a list with no gaps", { keys = { "a", nil, "c" } })
  refuses("`keys` must be a list with no gaps", { keys = { "a", b = "c" } })
  refuses("`hull` cannot hold a function", { hull = print })
  refuses("(unknown-node)", { from = 42 })
  raises("a table of named fields", world.route, world, "spawn")
end

return tests
