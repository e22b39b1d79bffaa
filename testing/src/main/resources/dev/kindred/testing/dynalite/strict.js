'use strict'
// What DynamoDB documents and an emulator never does. Faults come by count, not by chance.

const { setTimeout: sleep } = require('node:timers/promises')
const { promisify } = require('node:util')
const db = require('dynalite/db')
const { failure, keyOf } = require('./engine')
const { charge, exhausted, partitionRead, partitionsOf } = require('./throughput')
const { cancelled } = require('./transactions')

const HOLD_MS = 10
const INDEX_LAG_MS = 100
const SCAN_PAGE_MS = 20
const SCAN_PAGE_ITEMS = 250
const FAIL_EVERY = 199
const REPEAT_EVERY = 47
const QUIET_MS = 1000
const UNREAD_MS = 5000
const RECOVERY_MS = 250

const SINGLE_WRITES = ['PutItem', 'UpdateItem', 'DeleteItem']
const READS = ['GetItem', 'BatchGetItem', 'TransactGetItems', 'Query', 'Scan']
const WRITES = [...SINGLE_WRITES, 'BatchWriteItem', 'TransactWriteItems']

/** The items of running transactions, and the tokens of those. */
const held = new Set()
const runningTokens = new Set()

/** The items that were written lately. */
const recent = new Map()

/**
 * The items whose write got a server error. They take no other write until its sender has had the
 * time to send it again or to read them.
 */
const recovering = new Map()

function remember(memory, id, millis, facts = {}) {
  clearTimeout(memory.get(id)?.timer)
  memory.set(id, { ...facts, timer: setTimeout(() => memory.delete(id), millis).unref() })
}

/** Notes a request that has been let through. */
function note({ id, request }, isWrite, failsUnseen) {
  const failed = recovering.get(id)
  if (isWrite) remember(recent, id, QUIET_MS)
  if (failsUnseen) {
    remember(recovering, id, UNREAD_MS, { request })
  } else if (failed && !failed.seen) {
    remember(recovering, id, isWrite ? 0 : RECOVERY_MS, { ...failed, seen: true })
  }
}

/** One item that a request reads or writes. `part` is its place in a batch. */
async function touch(access, request, part) {
  const key = await keyOf(request)
  const item = request.Item ?? key
  return {
    id: JSON.stringify([request.TableName, Object.entries(key).sort()]),
    partitions: await partitionsOf(access, request.TableName, item),
    table: request.TableName,
    request: JSON.stringify(request),
    item,
    part,
  }
}

function touches(operation, request) {
  const access = READS.includes(operation) ? 'Read' : 'Write'
  if (request.TransactItems) {
    return request.TransactItems.map(action => touch(access, Object.values(action)[0]))
  }
  if (!request.RequestItems) return request.Key || request.Item ? [touch(access, request)] : []
  return Object.entries(request.RequestItems).flatMap(([TableName, parts]) => parts.Keys
    ? parts.Keys.map(Key => touch(access, { TableName, Key }, Key))
    : parts.map(part => touch(access, { TableName, ...Object.values(part)[0] }, part)))
}

const throttled = ({ reason, resource } = {}) => failure('ThrottlingException',
  'Throughput exceeds the current capacity of your table or index',
  { throttlingReasons: reason && [{ reason, resource }] })

const serverError = () =>
  Object.assign(failure('InternalServerError', 'Internal server error'), { statusCode: 500 })

/** Why an item cannot be used now, as the code of a cancellation reason. */
function obstacle(operation, { id, partitions, request }) {
  const writes = WRITES.includes(operation)
  if (held.has(id) && (writes || operation === 'TransactGetItems')) return 'TransactionConflict'
  const waits = writes && recovering.has(id) && recovering.get(id).request !== request
  return waits || exhausted(partitions) ? 'ThrottlingError' : 'None'
}

/** The part of a batch that has these items, in the form of its RequestItems. */
function batchOf(request, items) {
  return Object.fromEntries([...new Set(items.map(item => item.table))].map(table => {
    const parts = items.filter(item => item.table === table).map(item => item.part)
    const whole = request.RequestItems[table]
    return [table, whole.Keys ? { ...whole, Keys: parts } : parts]
  }))
}

/** Runs what the obstacles and the limits on throughput let through. */
async function admit(operation, request, items, run) {
  const codes = items.map(item => obstacle(operation, item))
  const free = items.filter((item, i) => codes[i] === 'None')
  const blocked = items.filter((item, i) => codes[i] !== 'None')
  if (blocked.length && request.TransactItems) throw cancelled(codes.map(Code => ({ Code })))
  if (blocked.length && !free.length) {
    throw SINGLE_WRITES.includes(operation) && codes[0] === 'TransactionConflict'
      ? failure('TransactionConflictException', 'Transaction is ongoing for the item')
      : throttled(exhausted(blocked[0].partitions))
  }
  free.forEach(({ partitions, item }) => charge(partitions, [item], request.TransactItems ? 2 : 1))
  if (operation === 'TransactWriteItems') return holding(request, items, run)
  if (!blocked.length) return run(request, free)
  const reply = await run({ ...request, RequestItems: batchOf(request, free) }, free)
  const field = operation === 'BatchGetItem' ? 'UnprocessedKeys' : 'UnprocessedItems'
  const left = batchOf(request, blocked)
  for (const [table, { Keys }] of Object.entries(reply[field] ?? {})) {
    left[table] = { ...request.RequestItems[table], Keys: [...left[table]?.Keys ?? [], ...Keys] }
  }
  return { ...reply, [field]: left }
}

async function holding(request, items, run) {
  items.forEach(({ id }) => held.add(id))
  if (request.ClientRequestToken) runningTokens.add(request.ClientRequestToken)
  try {
    await sleep(HOLD_MS)
    return await run(request, items)
  } finally {
    items.forEach(({ id }) => held.delete(id))
    runningTokens.delete(request.ClientRequestToken)
  }
}

async function query(request, run) {
  const reply = await run(request)
  const partitions = await partitionRead(request, reply.Items ?? [])
  if (exhausted(partitions)) throw throttled(partitions[0])
  charge(partitions, reply.Items, request.ConsistentRead ? 1 : 0.5)
  return reply
}

async function scan(request, run) {
  await sleep(SCAN_PAGE_MS)
  return run({ ...request, Limit: Math.min(request.Limit ?? SCAN_PAGE_ITEMS, SCAN_PAGE_ITEMS) })
}

/** Changes to global indexes that are not visible yet, oldest first. */
const lagging = []
const updateIndexes = promisify(db.updateIndexes)

function delayGlobalIndexes() {
  db.updateIndexes = (store, table, before, after, done) => {
    const change = only => [store, { ...table, [only]: undefined }, before, after]
    lagging.push({ due: Date.now() + INDEX_LAG_MS, change: change('LocalSecondaryIndexes') })
    updateIndexes(...change('GlobalSecondaryIndexes')).then(() => done(), done)
  }
}

/** A change of table first ends the lag, so that no change outlives its index. */
async function catchUp(operation) {
  const now = operation.endsWith('Table') && operation !== 'DescribeTable' ? Infinity : Date.now()
  while (lagging[0]?.due <= now) await updateIndexes(...lagging.shift().change)
}

let requests = 0
let writes = 0

/**
 * Makes a handler strict.
 *
 * @param inTurn runs a task while no other request runs
 */
function strictly(operation, handler, inTurn) {
  const run = (request, deliveries = 1) => inTurn(async () => {
    await catchUp(operation)
    if (deliveries > 1) await handler(structuredClone(request)).catch(() => {})
    return handler(request)
  })
  const isWrite = WRITES.includes(operation)
  if (!isWrite && !READS.includes(operation)) return run
  return async request => {
    let items
    try {
      items = await Promise.all(touches(operation, request))
    } catch {
      return run(request) // It is malformed, and gets the usual error.
    }
    if (runningTokens.has(request.ClientRequestToken)) {
      throw failure('TransactionInProgressException', 'The transaction is still running')
    }
    const due = ++requests % FAIL_EVERY === 0
    const repeatable = !isWrite || request.ClientRequestToken
    if (due && repeatable && requests % 2) throw serverError()
    // A write without a token fails only where its sender can read back what became of it.
    const fails = due && (repeatable || !items.some(({ id }) => recent.has(id)))
    if (operation === 'Scan') return scan(request, run)
    if (operation === 'Query') return query(request, run)
    const reply = await admit(operation, request, items, (admitted, free) => {
      free.forEach(item => note(item, isWrite, fails && !repeatable && admitted === request))
      return run(admitted, isWrite && ++writes % REPEAT_EVERY === 0 ? 2 : 1)
    })
    if (fails && !Object.keys(reply?.UnprocessedItems ?? {}).length) throw serverError()
    return reply
  }
}

module.exports = { delayGlobalIndexes, strictly }
