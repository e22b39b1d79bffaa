package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createM;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.support.Workers;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ReturnConsumedCapacity;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;

/** Reads the whole table, for administrative work and never for a query, at the call's pace. */
final class TableScan {
  private static final int SEGMENTS = 8;

  /** A page comes from one partition, and must leave most of its throughput to others. */
  private static final int PAGE_ITEMS = 500;

  /** What the progress was made under, and the key after which its segment goes on. */
  private static final String UNDER = "_under";

  private static final String AFTER = "_after";

  private final Table table;
  private final Workers workers;

  TableScan(Table table, Workers workers) {
    this.table = table;
    this.workers = workers;
  }

  /** Hands over some attributes of every item, page by page and from several threads. */
  void read(List<String> attributes, Call call, Consumer<List<Item>> pages) {
    read(attributes, Collections.nCopies(SEGMENTS, Item.NONE), call, pages, (segment, after) -> {});
  }

  /**
   * As above, but stores its progress after each page, and goes on from that of an earlier scan of
   * the name. It starts afresh if the catalog has changed since.
   */
  void resume(
      String name,
      Catalog catalog,
      List<String> attributes,
      Call call,
      Consumer<List<Item>> pages) {
    AttributeValue under = createS(catalog.era() + " " + catalog.revision());
    List<Item> addresses =
        IntStream.range(0, SEGMENTS)
            .mapToObj(segment -> Addresses.progress(name, segment))
            .toList();
    List<Item> stored = table.getAll(addresses, call);
    boolean segmented =
        read(
            attributes,
            stored.stream()
                .map(item -> under.equals(item.attributes().get(UNDER)) ? item : Item.NONE)
                .toList(),
            call,
            pages,
            (segment, after) ->
                table.putAll(
                    List.of(addresses.get(segment).with(UNDER, under).with(AFTER, createM(after))),
                    call));
    if (segmented || stored.stream().anyMatch(item -> item.has(UNDER))) {
      table.deleteAll(addresses, call);
    }
  }

  /**
   * A table that outgrows one page is read afresh, in segments side by side. Returns whether it
   * was.
   */
  private boolean read(
      List<String> attributes,
      List<Item> progress,
      Call call,
      Consumer<List<Item>> pages,
      BiConsumer<Integer, Map<String, AttributeValue>> reached) {
    Expression names = new Expression();
    ScanRequest.Builder all =
        ScanRequest.builder()
            .tableName(table.name())
            .consistentRead(true)
            .limit(PAGE_ITEMS)
            .projectionExpression(names.nameAll(attributes))
            .returnConsumedCapacity(ReturnConsumedCapacity.TOTAL);
    names.addTo(
        all::filterExpression, all::expressionAttributeNames, all::expressionAttributeValues);
    if (progress.stream().noneMatch(item -> item.has(AFTER))) {
      ScanResponse first = page(all, call);
      if (first.lastEvaluatedKey().isEmpty()) {
        pages.accept(items(first));
        return false;
      }
    }
    ScanRequest whole = all.build();
    workers
        .in(call)
        .forEach(
            IntStream.range(0, SEGMENTS).boxed().toList(),
            segment -> {
              AttributeValue saved = progress.get(segment).attributes().get(AFTER);
              Map<String, AttributeValue> after = saved == null ? null : saved.m();
              while (after == null || !after.isEmpty()) {
                ScanResponse page =
                    page(
                        whole.toBuilder()
                            .segment(segment)
                            .totalSegments(SEGMENTS)
                            .exclusiveStartKey(after),
                        call);
                pages.accept(items(page));
                after = Map.copyOf(page.lastEvaluatedKey());
                reached.accept(segment, after);
              }
            });
    return true;
  }

  private ScanResponse page(ScanRequest.Builder request, Call call) {
    ScanResponse page =
        table
            .sender()
            .retrying(
                call, (db, settings) -> db.scan(request.overrideConfiguration(settings).build()));
    long units = Capacity.billed(page.consumedCapacity());
    call.count(0, units, 0);
    call.pace((int) units);
    return page;
  }

  private static List<Item> items(ScanResponse page) {
    return page.items().stream().map(Item::new).toList();
  }
}
