package dev.kindred.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ShortcutsTest {
  private static final Schema SCHEMA =
      Schema.of(
          Index.on("Item").equalTo("half"),
          Index.on("Item").equalTo("rare"),
          Index.on("Item").asc("group"),
          Index.on("Item").desc("name"));

  @Test
  void onlyTheRowsThatAreWantedCrossIntoJava(@TempDir Path folder) {
    AtomicInteger rows = new AtomicInteger();
    Backend counting =
        new ForwardingBackend(Backend.open("sqlite:" + folder.resolve("items.db"))) {
          @Override
          public ScanResult scan(Scan scan, Call call) {
            ScanResult result = super.scan(scan, call);
            rows.addAndGet(result.rows().size());
            return result;
          }
        };
    try (Store store = Store.open(counting, SCHEMA)) {
      store.applySchema();
      store.putAll(
          IntStream.rangeClosed(1, 1_000)
              .mapToObj(
                  n ->
                      Entity.builder(Key.of("Item", n))
                          .set("half", n % 2)
                          .set("rare", n % 125 == 0)
                          .set("group", n % 10)
                          .set("name", "n" + n % 7)
                          .build())
              .toList());
      Query items = Query.of("Item");
      rows.set(0);
      assertThat(store.list(items.orderBy("group").offset(500).limit(20)))
          .hasSize(rows.getAndSet(0))
          .hasSize(20);
      assertThat(store.list(items.eq("half", 0).eq("rare", true)))
          .hasSize(rows.getAndSet(0))
          .hasSize(4);
      assertThat(store.list(items.project("group").distinct()))
          .hasSize(rows.getAndSet(0))
          .hasSize(10);
      assertThat(store.list(items.orderByDesc("name").project("name").distinct()))
          .hasSize(rows.getAndSet(0))
          .hasSize(7);
      assertThat(store.sum(items.eq("half", 1), "group")).isEqualTo(2_500L);
      assertThat(rows).hasValue(0);
    }
  }
}
