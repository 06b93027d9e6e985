-- A script's blockers go when it stops, and no others do.
local support = require "support"
local equal, holds, raises, is_clear = support.equal, support.holds, support.raises, support.is_clear
local CRATE = support.CRATE

local tests = {}

function tests.stopping_removes_blockers_however_they_were_made(world)
  local ways = {
    function(script) script:add_blocker { box = CRATE } end,
    function(script) script:request { op = "add_blocker", box = CRATE } end,
    function(script) script:json('{"op": "add_blocker", "box": {"centre": [688, 208, 48], "size": [96, 48, 96]}}') end,
  }
  for _, block in ipairs(ways) do
    local script = world:script("quest")
    block(script)
    equal(is_clear(world), false)
    script:stop()
    equal(is_clear(world), true)
  end
end

function tests.stopping_reaches_every_phase_and_level(world)
  world:add_level("annex", support.graph)
  world:set { level = "annex", gate = "vault_door", open = true }
  local script = world:script()
  script:add_blocker { box = CRATE, phase = "siege" }
  script:add_blocker { box = CRATE, level = "annex" }
  equal(is_clear(world, "siege") or is_clear(world, nil, "annex"), false)
  script:stop()
  equal(is_clear(world, "siege") and is_clear(world, nil, "annex"), true)
end

function tests.the_blockers_of_a_namesake_and_of_the_game_stay(world)
  local old, new = world:script("quest"), world:script("quest")
  old:add_blocker { box = CRATE }
  new:add_blocker { box = CRATE }
  world:add_blocker { owner = "quest", box = CRATE }
  old:stop()
  old:stop()
  equal(#world:list_blockers { owner = old.owner }, 0)
  equal(#new:list_blockers(), 1)
  equal(#world:list_blockers { owner = "quest" }, 1)
end

function tests.a_script_that_is_collected_stops(world)
  local held = { world:script() }
  held[1]:add_blocker { box = CRATE }
  collectgarbage()
  equal(is_clear(world), false)
  held[1] = nil
  collectgarbage()
  equal(is_clear(world), true)
end

function tests.scripts_can_be_collected_in_the_middle_of_requests(world)
  local pause = collectgarbage("setpause", 1)
  for _ = 1, 200 do
    world:script():add_blocker { box = CRATE }
    equal(world:route({ from = "spawn", to = "trench_east" }).status, "arrived")
  end
  collectgarbage("setpause", pause)
  collectgarbage()
  equal(is_clear(world), true)
end

function tests.a_script_keeps_its_world()
  local script = support.open_world():script()
  collectgarbage()
  script:add_blocker { box = CRATE }
  equal(is_clear(script), false)
end

function tests.a_script_runs_on_until_it_fails(world)
  local script = world:script()
  local ok, id = script:run(function(self, name) return self:add_blocker { id = name, box = CRATE } end, "crate")
  equal(ok and id, "crate")
  equal(script:is_running() and not is_clear(world), true)

  local survived, message = script:run(function() error("out of cheese") end)
  equal(survived, false)
  holds(message, "out of cheese")
  equal(script:is_running(), false)
  equal(is_clear(world), true)
end

function tests.a_stopped_script_can_do_nothing(world)
  local script = world:script()
  script:stop()
  raises("(stopped)", script.add_blocker, script, { box = CRATE })
  raises("(stopped)", script.gate, script, "shutter")
  holds(script:json('{"op": "list_blockers"}'), '"code":"stopped"')
  equal(script:run(function() end), false)
end

function tests.a_script_changes_only_its_own_blockers(world)
  local owner, other = world:script(), world:script()
  local id = owner:add_blocker { box = CRATE }
  raises("(unknown-blocker)", other.remove_blocker, other, { id = id })
  raises("leave `owner` out", other.remove_owner, other, { owner = owner.owner })
  holds(other:json('{"op": "add_blocker", "owner": "game"}'), "leave `owner` out")
  raises("for the world's handle", other.restore, other, { state = world:save() })
  raises("for the world's handle", other.remove_phase, other, { phase = "siege" })
  raises("for the world's handle", other.set_limits, other, { total = 0 })
  other:remove_owner()
  equal(is_clear(world), false)

  owner:update_blocker { id = id, enabled = false }
  equal(is_clear(world), true)
  owner:remove_blocker { id = id }
  equal(#owner:list_blockers(), 0)
end

function tests.stopping_frees_claimed_hints(world)
  local script, cover = world:script(), { from = "spawn", kind = "cover_low" }
  local claim = { from = "spawn", kind = "cover_low", claim = true }
  raises("give `claim` as true", script.find_hint, script, { from = "spawn", claim = "game" })
  script:find_hint(claim)
  script:release_hint { node = "sandbags" }
  equal(world:find_hint(cover).node, "sandbags")
  script:find_hint(claim)
  equal(world:find_hint(cover).node, nil)
  script:stop()
  equal(world:find_hint(cover).node, "sandbags")
end

function tests.no_save_brings_back_a_stopped_scripts_blockers(world)
  local script = world:script()
  script:add_blocker { box = CRATE }
  local state, text = world:save(), world:json('{"op": "save"}')
  equal(is_clear(world), false)
  script:stop()
  world:restore { state = state }
  equal(is_clear(world), true)
  holds(world:json('{"op": "restore", ' .. text:sub(2)), '"ok":true')
  equal(is_clear(world), true)
end

return tests
