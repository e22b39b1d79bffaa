'use strict'
// TransactWriteItems and TransactGetItems. They are isolated because the front runs one request at
// a time.

const { createHash } = require('node:crypto')
const db = require('dynalite/db')
const {
  call, execute, failure, getTable, invalid, isFailure, keyOf, parse, storedItem, wantsOldItem,
} = require('./engine')
const { checkLimits } = require('./limits')

const MAX_ACTIONS = 100
const MAX_BYTES = 4 * 1024 * 1024
const TOKEN_LIFE_MS = 10 * 60 * 1000

// A condition check has the fields of a delete, so it is validated as one.
const OPERATIONS = {
  Put: 'PutItem', Update: 'UpdateItem', Delete: 'DeleteItem', ConditionCheck: 'DeleteItem',
}

/** The digest of each committed transaction, by request token. */
const committed = new Map()

async function prepare(action, operations) {
  const [kind, ...others] = Object.keys(action)
  if (!Object.hasOwn(operations, kind) || others.length) {
    throw invalid(`Each action must be exactly one of ${Object.keys(operations).join(', ')}`)
  }
  const request = action[kind]
  if (kind === 'ConditionCheck' && !request.ConditionExpression) {
    throw invalid('A ConditionCheck needs a ConditionExpression')
  }
  const operation = operations[kind]
  const parsed = parse(operation, request)
  await checkLimits(operation, parsed)
  const key = await keyOf(parsed)
  const old = await storedItem(parsed.TableName, key)
  const id = `${parsed.TableName}/${db.createKey(key, await getTable(parsed.TableName))}`
  return { kind, operation, request, parsed, key, old, id }
}

async function prepareAll(actions, operations) {
  if (!actions?.length || actions.length > MAX_ACTIONS) {
    throw invalid(`A transaction must have 1 to ${MAX_ACTIONS} actions`)
  }
  const steps = []
  for (const action of actions) steps.push(await prepare(action, operations))
  if (new Set(steps.map(step => step.id)).size < steps.length) {
    throw invalid('Transaction request cannot include multiple operations on one item')
  }
  return steps
}

function checkSize(items) {
  if (items.reduce((bytes, item) => bytes + db.itemSize(item), 0) > MAX_BYTES) {
    throw invalid('Transaction request cannot be larger than 4 MB')
  }
}

function cancelled(reasons) {
  const codes = reasons.map(reason => reason.Code).join(', ')
  return failure('TransactionCanceledException',
    `Transaction cancelled, please refer cancellation reasons for specific reasons [${codes}]`,
    { CancellationReasons: reasons })
}

function conditionOutcome({ request, parsed, old }) {
  if (!db.checkConditional(parsed, old)) return { Code: 'None' }
  return {
    Code: 'ConditionalCheckFailed',
    Message: 'The conditional request failed',
    Item: wantsOldItem(request) ? old : undefined,
  }
}

const undo = ({ parsed: { TableName }, key, old }) =>
  old ? call('PutItem', { TableName, Item: old }) : call('DeleteItem', { TableName, Key: key })

/** Applies every write or, if one turns out to be invalid for its stored item, none. */
async function applyAll(steps) {
  const applied = []
  for (const step of steps.filter(({ kind }) => kind !== 'ConditionCheck')) {
    try {
      await execute(step.operation, step.parsed)
      applied.push(step)
    } catch (error) {
      for (const done of applied) await undo(done)
      if (step.kind !== 'Update' || !isFailure(error, 'ValidationException')) throw error
      const reason = { Code: 'ValidationError', Message: error.body.message }
      throw cancelled(steps.map(each => (each === step ? reason : { Code: 'None' })))
    }
  }
}

async function transactWriteItems({ TransactItems = [], ClientRequestToken: token }) {
  const digest = createHash('sha256').update(JSON.stringify(TransactItems)).digest('base64')
  if (committed.has(token)) {
    if (committed.get(token) === digest) return {}
    throw failure('IdempotentParameterMismatchException', 'The token was used for another request')
  }
  const steps = await prepareAll(TransactItems, OPERATIONS)
  checkSize(steps.map(step => step.parsed.Item ?? step.key))
  const outcomes = steps.map(conditionOutcome)
  if (outcomes.some(outcome => outcome.Code !== 'None')) throw cancelled(outcomes)
  await applyAll(steps)
  if (token) {
    committed.set(token, digest)
    setTimeout(() => committed.delete(token), TOKEN_LIFE_MS).unref()
  }
  return {}
}

async function transactGetItems({ TransactItems }) {
  const steps = await prepareAll(TransactItems, { Get: 'GetItem' })
  checkSize(steps.map(step => step.old ?? step.key))
  const Responses = []
  for (const step of steps) Responses.push(await execute(step.operation, step.parsed))
  return { Responses }
}

module.exports = { cancelled, transactGetItems, transactWriteItems }
