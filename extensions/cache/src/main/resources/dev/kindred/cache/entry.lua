-- Every step on cache entries. An entry is a hash:
--   e      the epoch that s belongs to
--   s      'v' and a value, or 'l' and a reader's lease
--   other  a writer's token, and when its lock ends. There is no s while a lock lives.
-- ARGV: the server expected, the step, and the step's arguments.
-- The reply is a list, or this server's identity if it is not the one expected.

-- Before Redis 7, INFO takes one section at a time.
local info = redis.pcall('INFO', 'server', 'replication')
if type(info) ~= 'string' or not string.find(info, 'role:', 1, true) then
  info = redis.call('INFO', 'server') .. redis.call('INFO', 'replication')
end
if not string.find(info, 'role:master', 1, true) then
  return redis.error_reply('READONLY The cache needs the primary, and this is a replica')
elseif string.find(info, '_mode:cluster', 1, true) then
  return redis.error_reply('ERR This server is part of a cluster')
end
-- A restart changes the first part and a promotion the second: both can bring back old entries.
local server = string.match(info, 'run_id:(%x+)')
  .. '/' .. (string.match(info, 'master_replid:(%x+)') or '')
if server ~= ARGV[1] then
  return server
end

local LEASE_MILLIS = 60000

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Drops the locks that have ended, and says whether one is left.
local function locked(key)
  local live = false
  for _, field in ipairs(redis.call('HKEYS', key)) do
    if field ~= 'e' and field ~= 's' then
      if tonumber(redis.call('HGET', key, field)) > now() then
        live = true
      else
        redis.call('HDEL', key, field)
      end
    end
  end
  return live
end

-- Sets fields, and says whether there was room. A full server must still answer its hits.
local function cached(key, ...)
  local reply = redis.pcall('HSET', key, ...)
  if type(reply) == 'table' and not string.find(reply.err, 'OOM', 1, true) then
    error(reply)
  end
  return type(reply) == 'number'
end

local steps = {}

-- Arguments: epoch, a new lease. Readers share a lease, as each loads only after it has it.
function steps.read(key)
  local entry = redis.call('HMGET', key, 'e', 's')
  if entry[1] == ARGV[3] and entry[2] then
    return entry[2]
  elseif locked(key) or not cached(key, 'e', ARGV[3], 's', ARGV[4]) then
    return ''
  end
  redis.call('PEXPIRE', key, LEASE_MILLIS)
  return ARGV[4]
end

-- Arguments: lifetime in milliseconds, then a lease and a value for each key.
function steps.fill(key, i)
  if redis.call('HGET', key, 's') == ARGV[2 + 2 * i] and cached(key, 's', 'v' .. ARGV[3 + 2 * i]) then
    redis.call('PEXPIRE', key, ARGV[3])
  end
end

-- Arguments: token, milliseconds.
function steps.lock(key)
  redis.call('HDEL', key, 'e', 's')
  locked(key)
  redis.call('HSET', key, ARGV[3], string.format('%.0f', now() + ARGV[4]))
  if redis.call('PTTL', key) < tonumber(ARGV[4]) then
    redis.call('PEXPIRE', key, ARGV[4])
  end
end

-- Argument: token. The lock may have been evicted, and the entry filled since.
function steps.unlock(key)
  redis.call('HDEL', key, 'e', 's', ARGV[3])
end

-- Fails unless the user may run the commands of the other steps. It leaves nothing behind.
function steps.check(key)
  now()
  redis.call('HDEL', key, 's')
  redis.call('HSET', key, 's', '')
  redis.call('PEXPIRE', key, LEASE_MILLIS)
  redis.call('PTTL', key)
  redis.call('HMGET', key, 's')
  locked(key)
  redis.call('HDEL', key, 's')
end

local replies = {}
for i, key in ipairs(KEYS) do
  replies[i] = steps[ARGV[2]](key, i)
end
return replies
