-- What `require "nodegraph"` gives: worlds and scripts, over the handles of the Rust half.
local core = ...

-- The ops whose whole answer is one field. Their methods return that field.
local SOLE_FIELD = {
  add_blocker = "id",
  add_link = "hulls",
  add_node = "id",
  bodies_at = "bodies",
  can_see = "clear",
  check_route = "valid",
  find_all = "nodes",
  list_blockers = "blockers",
  nearest_floor = "at",
  random_point = "at",
  reachable = "reachable",
  save = "state",
  step = "followers",
}

-- The key under which a world or a script keeps its handle.
local HANDLE = {}

-- Level 3, here and below, blames the line that called the method.
local function handle_of(self)
  local handle = type(self) == "table" and self[HANDLE]
  if not handle then
    error("call this method with `:`, on a world or a script", 3)
  end
  return handle
end

-- Never call it as `return granted(...)`: a tail call would lose the level.
local function granted(value, message, code)
  if value == nil then
    error(message .. " (" .. code .. ")", 3)
  end
  return value
end

local World, Script = {}, {}
local world_metatable = { __name = "nodegraph.world", __index = World }
local script_metatable = { __name = "nodegraph.script", __index = Script }

for _, methods in ipairs { World, Script } do
  for _, op in ipairs(core.ops) do
    local field = SOLE_FIELD[op]
    methods[op] = function(self, fields)
      local answer = granted(handle_of(self):request(fields, op))
      if field then
        return answer[field]
      end
      return answer
    end
  end

  function methods:request(request)
    return handle_of(self):request(request)
  end

  function methods:json(text)
    return handle_of(self):json(text)
  end

  function methods:gate(name, level)
    local state = granted(handle_of(self):gate(name, level))
    return state
  end
end

function World:add_level(name, graph)
  granted(handle_of(self):add_level(name, graph))
end

function World:script(name)
  local handle = handle_of(self):start(name or "unnamed")
  return setmetatable({ [HANDLE] = handle, owner = handle:owner() }, script_metatable)
end

function Script:stop()
  handle_of(self):stop()
end

script_metatable.__close = Script.stop

function Script:is_running()
  return handle_of(self):is_running()
end

local function stop_unless(handle, ok, ...)
  if not ok then
    handle:stop()
  end
  return ok, ...
end

function Script:run(body, ...)
  local handle = handle_of(self)
  if not handle:is_running() then
    return false, "the script has stopped (stopped)"
  end
  return stop_unless(handle, pcall(body, self, ...))
end

return {
  version = core.version,
  load = core.load,
  from_bytes = core.from_bytes,
  world = function(graph)
    return setmetatable({ [HANDLE] = core.world(graph) }, world_metatable)
  end,
}
