'use strict'
// Serves the DynamoDB protocol from dynalite on loopback, one request at a time.
// Usage: node front.js PORT [--strict]. Exits when its standard input closes.

const http = require('node:http')
const { setTimeout: sleep } = require('node:timers/promises')
const {
  call, execute, failure, isFailure, keyOf, parse, storedItem, wantsOldItem,
} = require('./engine')
const { updateTable } = require('./indexes')
const { checkLimits, measureInUtf8 } = require('./limits')
const { delayGlobalIndexes, strictly } = require('./strict')
const { transactGetItems, transactWriteItems } = require('./transactions')

const STRICT = process.argv.includes('--strict')

/** Adds the missing limits, and the stored item on a failed condition. */
async function itemOperation(request, operation) {
  const parsed = parse(operation, request)
  await checkLimits(operation, parsed)
  try {
    return await execute(operation, parsed)
  } catch (error) {
    if (wantsOldItem(request) && isFailure(error, 'ConditionalCheckFailedException')) {
      error.body.Item = await storedItem(parsed.TableName, await keyOf(parsed))
    }
    throw error
  }
}

const tableOperation = (request, operation) => call(operation, request)

/** dynalite completes a change of table on a timer; the next request should see it completed. */
const settled = handler => async (request, operation) => {
  const reply = await handler(request, operation)
  await sleep(2)
  return reply
}

const HANDLERS = new Map(Object.entries({
  BatchGetItem: itemOperation,
  BatchWriteItem: itemOperation,
  DeleteItem: itemOperation,
  GetItem: itemOperation,
  PutItem: itemOperation,
  Query: itemOperation,
  Scan: itemOperation,
  UpdateItem: itemOperation,
  TransactGetItems: transactGetItems,
  TransactWriteItems: transactWriteItems,
  CreateTable: settled(tableOperation),
  DeleteTable: settled(tableOperation),
  UpdateTable: settled(updateTable),
  DescribeTable: tableOperation,
  DescribeTimeToLive: tableOperation,
  ListTables: tableOperation,
  ListTagsOfResource: tableOperation,
  TagResource: tableOperation,
  UntagResource: tableOperation,
}))

/** A table may be named by its ARN. */
const tableName = name => name.replace(/^arn:[^/]*:table\//, '')

function parseJson(body) {
  try {
    const request = JSON.parse(body)
    for (const part of [request, ...request.TransactItems?.flatMap(Object.values) ?? []]) {
      if (part.TableName) part.TableName = tableName(part.TableName)
    }
    request.RequestItems &&= Object.fromEntries(
      Object.entries(request.RequestItems).map(([name, parts]) => [tableName(name), parts]))
    return request
  } catch {
    throw failure('SerializationException', 'The request is not JSON of the right form')
  }
}

let queue = Promise.resolve()

/** Runs a task once all earlier ones have ended. */
function inTurn(task) {
  const result = queue.then(task)
  queue = result.catch(() => {})
  return result
}

async function answer(target, body) {
  const operation = target.split('.').pop()
  try {
    const handler = HANDLERS.get(operation)
    if (!handler) throw failure('UnknownOperationException', `Unknown operation: ${operation}`)
    const handle = request => handler(request, operation)
    const request = parseJson(body)
    const reply = STRICT ? strictly(operation, handle, inTurn)(request) : inTurn(() => handle(request))
    return { status: 200, reply: await reply || {} }
  } catch (error) {
    if (error.statusCode) return { status: error.statusCode, reply: error.body }
    return { status: 500, reply: failure('InternalServerError', String(error.stack)).body }
  }
}

function serve(request, response) {
  const chunks = []
  request.on('data', chunk => chunks.push(chunk)).on('end', async () => {
    const target = request.headers['x-amz-target'] ?? ''
    const { status, reply } = await answer(target, Buffer.concat(chunks))
    const body = Buffer.from(JSON.stringify(reply))
    response.writeHead(status, {
      'Content-Type': 'application/x-amz-json-1.0',
      'Content-Length': body.length,
    }).end(body)
  })
}

if (STRICT) delayGlobalIndexes()
measureInUtf8()
const server = http.createServer({ noDelay: true }, serve)
// Closing an idle connection would race with the client's next request on it.
server.keepAliveTimeout = 0
server.headersTimeout = 0
server.requestTimeout = 0
server.listen({ host: '127.0.0.1', port: Number(process.argv[2]), backlog: 1024 })
process.stdin.on('end', () => process.exit()).resume()
