package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.spi.Call;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.model.QueryRequest;
import software.amazon.awssdk.services.dynamodb.model.QueryResponse;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;

/** Reads the hits of one partition in the order of their positions. For one thread at a time. */
final class PartitionReader {
  private static final int MOST_ITEMS = 2_000;

  private final Table table;
  private final Source source;
  private final int limit;
  private final QueryRequest.Builder request;
  private final Deque<Source.Hit> ready = new ArrayDeque<>();

  /**
   * The first hits among items whose long sort keys start alike, which arrive in no useful order.
   */
  private final TreeMap<byte[], Source.Hit> tied;

  private @Nullable String tie;
  private boolean exhausted;

  /** A reader of which at most {@code limit} hits will be taken. */
  PartitionReader(Table table, Source source, String partition, int limit) {
    this.table = table;
    this.source = source;
    this.limit = limit;
    this.tied = new TreeMap<>(source.scan().order());
    Gsi gsi = source.gsi();
    Expression range =
        new Expression()
            .is(source.partitionAttribute(), createS(partition))
            .between(source.sortAttribute(), source.lower(), source.upper());
    this.request =
        QueryRequest.builder()
            .tableName(table.name())
            .indexName(gsi == null ? null : gsi.name())
            .consistentRead(gsi == null)
            .scanIndexForward(!source.scan().isBackward());
    if (source.isProjected()) {
      request
          .projectionExpression(range.nameAll(source.projection()))
          .returnConsumedCapacity(ReturnConsumedCapacity.TOTAL);
    }
    range.addTo(
        request::keyConditionExpression,
        request::expressionAttributeNames,
        request::expressionAttributeValues);
  }

  /** The next hit, or null at the end. If none is at hand, asks for about so many. */
  Source.@Nullable Hit peek(int wanted, Call call) {
    for (int items = wanted;
        ready.isEmpty() && !exhausted;
        items = Math.min(items * 4, MOST_ITEMS)) {
      fetch(items, call);
    }
    return ready.peek();
  }

  Source.Hit take() {
    return ready.remove();
  }

  boolean mayHaveMore() {
    return !ready.isEmpty() || !exhausted;
  }

  private void fetch(int items, Call call) {
    QueryResponse page =
        table
            .sender()
            .retrying(
                call,
                (db, settings) ->
                    db.query(request.limit(items).overrideConfiguration(settings).build()));
    long bytes = 0;
    for (var attributes : page.items()) {
      Item item = new Item(attributes);
      bytes += Capacity.size(item);
      add(item);
    }
    long units = source.gsi() == null ? Capacity.reads(bytes) : (Capacity.reads(bytes) + 1) / 2;
    call.count(0, source.isProjected() ? Capacity.billed(page.consumedCapacity()) : units, 0);
    // Only a missing key marks the end: a page may be short, or empty.
    exhausted = page.lastEvaluatedKey().isEmpty();
    request.exclusiveStartKey(page.lastEvaluatedKey());
    if (exhausted) {
      endTie();
    }
  }

  private void add(Item item) {
    String sort = item.require(source.sortAttribute()).s();
    if (tie == null || !sort.startsWith(tie)) {
      endTie();
      tie = SortKeys.isLong(sort) ? sort.substring(0, SortKeys.CUT) : null;
    }
    Source.Hit hit = source.hit(item);
    if (hit != null && tie == null) {
      ready.add(hit);
    } else if (hit != null) {
      tied.put(hit.position(), hit);
      if (tied.size() > limit + 1) {
        tied.pollLastEntry();
      }
    }
  }

  private void endTie() {
    if (!tied.isEmpty()) {
      ready.addAll(tied.values());
      tied.clear();
    }
  }
}
