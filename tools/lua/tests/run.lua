-- Runs each test in a fresh depot whose vault is open.
local support = require "support"

local suites = { "loading", "requests", "scripts", _VERSION == "Lua 5.4" and "closing" or nil }
local passed, failed = 0, 0
for _, suite in ipairs(suites) do
  for name, test in pairs(require(suite)) do
    local ok, message = xpcall(function() test(support.open_world()) end, debug.traceback)
    if ok then
      passed = passed + 1
    else
      failed = failed + 1
      print(("%s: %s: %s"):format(suite, name, tostring(message)))
    end
  end
end
assert(failed == 0, failed .. " failed")
print(passed .. " tests in Lua passed")
