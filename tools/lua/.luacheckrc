-- The module and most tests run on every version, so they may use only what all have.
std = "min"
max_line_length = 120
files["examples"] = { std = "lua54" }
files["tests/closing.lua"] = { std = "lua54" }
