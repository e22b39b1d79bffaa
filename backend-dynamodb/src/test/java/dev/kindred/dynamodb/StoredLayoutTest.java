package dev.kindred.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.Workers;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** Tables outlive releases: a change to an item of this sample needs a new format number. */
class StoredLayoutTest {
  private static final Catalog CATALOG =
      Catalog.EMPTY.withEntries(
          List.of(
              new Catalog.Entry(
                  Index.on("Order").equalTo("status").desc("placedAt"), Catalog.State.READY, -1),
              new Catalog.Entry(Index.on("Order").asc("tags").shards(4), Catalog.State.READY, -1),
              new Catalog.Entry(
                  Index.on("Order").equalTo("status").asc("total").eventual(),
                  Catalog.State.READY,
                  2)));

  private static final List<Entity> SAMPLE =
      List.of(
          Entity.builder(Key.of("Customer", "ann").child("Order", 7))
              .set("status", "open")
              .set("placedAt", Instant.parse("2024-02-29T12:30:45.123456Z"))
              .set("total", 1250)
              .set("tags", List.of("gift", "rush"))
              .setUnindexed("note", "Ring twice")
              .build(),
          Entity.builder(Key.of("All types", "é ~").child("Values", -2).inNamespace("shop"))
              .set("_underscore", "~tilde")
              .set("null", null)
              .set("boolean", true)
              .set("long", Long.MIN_VALUE)
              .set("doubles", List.of(1.0, -0.0, Double.NaN, Double.MAX_VALUE))
              .set("empty", "")
              .set("bytes", new byte[] {0, -1})
              .set("key", Key.of("Customer", "ann").inNamespace("shop"))
              .set("point", new GeoPoint(51.5, -0.25))
              .set("none", List.of())
              .set(
                  "embedded",
                  Entity.builder(Key.incomplete("Line")).setUnindexed("sku", "A-1").build())
              .build(),
          Entity.builder(Key.of("Order", "n".repeat(1_500)))
              .set("status", "s".repeat(100))
              .set("placedAt", Instant.EPOCH)
              .set("total", 0)
              .build(),
          Entity.builder(Key.of("Document", 1)).setUnindexed("text", "x".repeat(450_000)).build());

  @Test
  void theItemsAreThoseOfTheGoldenSample() throws IOException {
    FakeTable table = new FakeTable();
    AtomicLong counter = new AtomicLong();
    Backend backend =
        new DynamoDbBackend(
            new FakeClient(table, new Scheduler(0, Map.of(), () -> {})),
            true,
            "golden",
            new Workers("none", 0, 0),
            new Background(new Workers("none", 0, 0)),
            () -> Nonces.of(counter.get(), 0));
    Call call = Call.within(Duration.ofMinutes(1));
    for (Entity entity : SAMPLE) {
      counter.addAndGet(0x9E3779B97F4A7C15L);
      assertThat(backend.commit(List.of(CATALOG.put(entity)), CATALOG, call))
          .isEqualTo(Outcome.applied());
      assertThat(Reads.get(backend, entity.key(), call).value()).isEqualTo(entity);
    }
    table.put(
        RowKey.of(CATALOG.put(SAMPLE.get(0)).entries().get(0), SAMPLE.get(0).key())
            .row("orphanedrow", createS("Order:9"), new byte[0])
            .attributes());
    assertThat(backend.sweep(CATALOG, call)).isOne();

    String items =
        table.all().stream()
            .map(item -> fields(item.attributes()).collect(Collectors.joining("\n", "", "\n")))
            .collect(Collectors.joining("\n"));
    try (InputStream golden = getClass().getResourceAsStream("layout-1.txt")) {
      assertThat(items).isEqualToNormalizingNewlines(new String(golden.readAllBytes(), UTF_8));
    }
  }

  private static Stream<String> fields(Map<String, AttributeValue> attributes) {
    return new TreeMap<>(attributes)
        .entrySet().stream().map(field -> field.getKey() + " = " + render(field.getValue()));
  }

  private static String render(AttributeValue value) {
    return switch (value.type()) {
      case S -> '"' + abridge(value.s()) + '"';
      case N -> value.n();
      case B -> "0x" + abridge(HexFormat.of().formatHex(value.b().asByteArrayUnsafe()));
      case BOOL -> value.bool().toString();
      case NUL -> "null";
      case SS -> "set" + new TreeSet<>(value.ss());
      case L -> value.l().stream().map(StoredLayoutTest::render).toList().toString();
      case M -> fields(value.m()).collect(Collectors.joining(", ", "{", "}"));
      default -> throw new AssertionError(value.type());
    };
  }

  /** The hash still pins what is left out. */
  private static String abridge(String text) {
    return text.length() <= 120
        ? text
        : text.substring(0, 30)
            + "<"
            + text.length()
            + " characters, hash "
            + Integer.toHexString(text.hashCode())
            + ">"
            + text.substring(text.length() - 35);
  }
}
