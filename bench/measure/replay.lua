-- Has wrk send a pool of ready-made requests in turn, and print its counts as JSON.
-- There is no response callback, so wrk counts statuses itself and copies no reply into Lua.
--
-- Arguments: the pool's file (requests, each followed by a NUL), the mark in them that stands for
-- a serial number, and the first serial number.

local ffi = require("ffi")

local pool, marks = {}, {}
local position, serial = 0, 0

-- Not a Lua string: growing the table of those stalls wrk for tens of milliseconds.
local DIGITS = 10
local digits = ffi.new("char[?]", DIGITS + 1)
ffi.cdef("int snprintf(char *, size_t, const char *, ...);")

local function offsets_of(mark, text)
  local offsets
  local found = text:find(mark, 1, true)
  while found do
    offsets = offsets or {}
    offsets[#offsets + 1] = found - 1
    found = text:find(mark, found + #mark, true)
  end
  return offsets or false
end

local function read_pool(path, mark)
  local file = assert(io.open(path, "rb"))
  local all = file:read(file:seek("end") - file:seek("set"))
  file:close()
  local start = 1
  while start <= #all do
    local stop = all:find("\0", start, true)
    pool[#pool + 1] = all:sub(start, stop - 1)
    marks[#pool] = offsets_of(mark, pool[#pool])
    start = stop + 1
  end
end

function init(arguments)
  read_pool(arguments[1], arguments[2])
  -- A collection during the run would count as the server's latency.
  collectgarbage()
  collectgarbage("stop")
  serial = tonumber(arguments[3])
  math.randomseed(serial)
  position = math.random(#pool)
  io.write(string.format("%f\n", os.clock()))
  io.flush()
end

-- The serial number is written into the string itself, which nothing else reads and wrk copies at
-- once. Making a new string of a long request would cost more than the server spends on it.
function request()
  position = position % #pool + 1
  local text, offsets = pool[position], marks[position]
  if offsets then
    serial = serial + 1
    ffi.C.snprintf(digits, DIGITS + 1, "%010lld", ffi.new("long long", serial))
    for i = 1, #offsets do
      ffi.copy(ffi.cast("char *", text) + offsets[i], digits, DIGITS)
    end
  end
  return text
end

function done(summary, latency)
  local errors = summary.errors
  io.write(string.format(
    '{"requests": %d, "bytes": %d, "seconds": %f, "refused": %d, "lost": %d, "cpu": %f, '
      .. '"latencies": [%f, %f, %f]}\n',
    summary.requests, summary.bytes, summary.duration / 1e6, errors.status,
    errors.connect + errors.read + errors.write + errors.timeout, os.clock(),
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3, latency:percentile(99.9) / 1e3))
end
