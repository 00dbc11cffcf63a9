-- Each line of the file named after `--` is a path, with a JSON body after a space for a POST.
local requests = {}

function init(arguments)
  for line in io.lines(arguments[1]) do
    local path, body = line:match("(%S+) ?(.*)")
    requests[#requests + 1] = body == "" and wrk.format("GET", path)
      or wrk.format("POST", path, { ["Content-Type"] = "application/json" }, body)
  end
end

function request()
  return requests[math.random(#requests)]
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format(
    "[%f, %f, %f, %d]",
    summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1e6,
    latency.max / 1e6,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout
  ))
end
