'use strict'
// DynamoDB's limits on the units that one partition key takes in a second.

const db = require('dynalite/db')
const { getTable } = require('./engine')

const UNITS_A_SECOND = { Read: 3000, Write: 1000 }
const BYTES_A_UNIT = { Read: 4096, Write: 1024 }

/** When each partition key will have paid off the units that it has used, by clock time. */
const busyUntil = new Map()

setInterval(() => busyUntil.forEach((time, id) => time < Date.now() && busyUntil.delete(id)), 5000)
  .unref()

const units = (access, items) => Math.max(1, Math.ceil(
  items.reduce((bytes, item) => bytes + db.itemSize(item), 0) / BYTES_A_UNIT[access]))

/** The partition key that a value is, in a table or in one of its global indexes. */
const partition = (access, table, index, value) => ({
  access,
  id: JSON.stringify([access, table.TableName, index, value]),
  reason: `${index ? 'Index' : 'Table'}${access}KeyRangeThroughputExceeded`,
  resource: table.TableArn + (index ? `/index/${index}` : ''),
})

const hashKey = keyed => keyed.KeySchema.find(key => key.KeyType === 'HASH').AttributeName

/** The partition keys that an access to an item uses. A write uses those of its indexes too. */
async function partitionsOf(access, tableName, item) {
  const table = await getTable(tableName)
  const indexes = access === 'Write' ? table.GlobalSecondaryIndexes ?? [] : []
  return [table, ...indexes]
    .filter(keyed => item[hashKey(keyed)])
    .map(keyed => partition(access, table, keyed.IndexName, item[hashKey(keyed)]))
}

/** The partition key that a query has read, if it found anything that tells. */
async function partitionRead({ TableName, IndexName }, [first]) {
  const table = await getTable(TableName)
  const keyed = table.GlobalSecondaryIndexes?.find(index => index.IndexName === IndexName) ?? table
  const value = first?.[hashKey(keyed)]
  return value ? [partition('Read', table, keyed.IndexName, value)] : []
}

/** A partition key may run up to a second's units ahead. */
const exhausted = partitions =>
  partitions.find(({ id }) => (busyUntil.get(id) ?? 0) >= Date.now() + 1000)

function charge(partitions, items, factor = 1) {
  for (const { id, access } of partitions) {
    const millis = 1000 * factor * units(access, items) / UNITS_A_SECOND[access]
    busyUntil.set(id, Math.max(busyUntil.get(id) ?? 0, Date.now()) + millis)
  }
}

module.exports = { charge, exhausted, partitionRead, partitionsOf }
