package dev.kindred.dynamodb;

import dev.kindred.spi.Call;
import dev.kindred.spi.support.Workers;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** Reads the whole table, for administrative work and never for a query. */
final class TableScan {
  private static final int SEGMENTS = 8;

  private final Table table;
  private final Workers workers;

  TableScan(Table table, Workers workers) {
    this.table = table;
    this.workers = workers;
  }

  /**
   * Hands over some attributes of every item that passes the filter, page by page and from several
   * threads. A table that outgrows one page is read afresh, in segments side by side.
   */
  void read(Expression filter, List<String> attributes, Call call, Consumer<List<Item>> pages) {
    ScanRequest.Builder all =
        ScanRequest.builder()
            .tableName(table.name())
            .consistentRead(true)
            .projectionExpression(filter.nameAll(attributes))
            .returnConsumedCapacity(ReturnConsumedCapacity.TOTAL);
    filter.addTo(
        all::filterExpression, all::expressionAttributeNames, all::expressionAttributeValues);
    ScanResponse first = page(all, call);
    if (first.lastEvaluatedKey().isEmpty()) {
      pages.accept(items(first));
      return;
    }
    workers
        .in(call)
        .forEach(
            IntStream.range(0, SEGMENTS)
                .mapToObj(number -> all.build().toBuilder().segment(number).totalSegments(SEGMENTS))
                .toList(),
            segment -> {
              ScanResponse page;
              do {
                page = page(segment, call);
                pages.accept(items(page));
                segment.exclusiveStartKey(page.lastEvaluatedKey());
              } while (!page.lastEvaluatedKey().isEmpty());
            });
  }

  private ScanResponse page(ScanRequest.Builder request, Call call) {
    ScanResponse page =
        table
            .sender()
            .retrying(
                call, (db, settings) -> db.scan(request.overrideConfiguration(settings).build()));
    call.count(0, Capacity.billed(page.consumedCapacity()), 0);
    return page;
  }

  private static List<Item> items(ScanResponse page) {
    return page.items().stream().map(Item::new).toList();
  }
}
