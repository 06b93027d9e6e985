-- What only Lua 5.4 has.
local support = require "support"
local equal, is_clear, CRATE = support.equal, support.is_clear, support.CRATE

local tests = {}

function tests.a_script_stops_at_the_end_of_its_block(world)
  local kept
  do
    local script <close> = world:script()
    kept = script
    script:add_blocker { box = CRATE }
    equal(is_clear(world), false)
  end
  equal(kept:is_running(), false)
  equal(is_clear(world), true)
end

function tests.a_script_stops_when_an_error_leaves_its_block(world)
  local kept
  support.raises("out of cheese", function()
    local script <close> = world:script()
    kept = script
    script:add_blocker { box = CRATE }
    error("out of cheese")
  end)
  equal(kept:is_running(), false)
  equal(is_clear(world), true)
end

function tests.a_script_may_yield_before_it_fails(world)
  local script = world:script()
  local thread = coroutine.create(script.run)
  coroutine.resume(thread, script, function(self)
    self:add_blocker { box = CRATE }
    coroutine.yield()
    error("out of cheese")
  end)
  equal(is_clear(world), false)
  coroutine.resume(thread)
  equal(is_clear(world), true)
end

return tests
