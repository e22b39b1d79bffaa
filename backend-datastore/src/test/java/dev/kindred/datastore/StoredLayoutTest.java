package dev.kindred.datastore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.datastore.Datastore;
import com.google.cloud.datastore.FullEntity;
import com.google.common.io.Resources;
import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.Value;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.TransactionOptions;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.SystemKeys;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The messages that Kindred stores, and what it makes of those that other clients stored. */
class StoredLayoutTest {
  private static final Key KEY = Key.of("Customer", "ann").child("Order", 7).inNamespace("shop");
  private static final Entity SAMPLE =
      Entity.builder(KEY)
          .set("nothing", null)
          .set("paid", true)
          .set("total", 1250)
          .set("weight", 1.0)
          .set("status", "open")
          .setUnindexed("note", "ring twice")
          .set("digest", new byte[] {1, -1})
          .set("placedAt", Instant.ofEpochSecond(1_700_000_000, 123_456_000))
          .set("where", new GeoPoint(52.5, 13.25))
          .set("seller", Key.of("Seller", 3))
          .set("none", List.of())
          .set("tags", Arrays.asList("gift", null))
          .set(
              "address",
              Entity.builder(Key.incomplete("Address"))
                  .set("city", "Berlin")
                  .setUnindexed("street", "Ring 1")
                  .build())
          .setUnindexed("lines", List.of(Entity.embedded().set("count", 2).build()))
          .build();

  @AutoClose private final Fixture fixture = new Fixture(Emulators.DATASTORE);
  private final Store store = fixture.open(Schema.of());

  @Test
  void writesAndReadsTheGoldenSample() throws IOException {
    String golden = Resources.toString(Resources.getResource("stored-entity.textproto"), UTF_8);
    store.put(SAMPLE);
    assertThat(fixture.getNative(KEY)).isEqualTo(fixture.message(golden));
    store.delete(KEY);
    fixture.putNative(KEY, golden);
    assertThat(store.get(KEY)).contains(SAMPLE);
  }

  @Test
  void googlesClientReadsAnEntityAndWritesItBackUnchanged() {
    Datastore client = fixture.vendorClient();
    store.put(SAMPLE);
    var read = client.get(DatastoreKeys.of(client).toNative(KEY));
    assertThat(read.getLong("total")).isEqualTo(1250);
    assertThat(read.getValue("note").excludeFromIndexes()).isTrue();
    FullEntity<?> address = read.getEntity("address");
    assertThat(address.getString("city")).isEqualTo("Berlin");
    store.delete(KEY);
    client.put(read);
    assertThat(store.get(KEY)).contains(SAMPLE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "key_value { partition_id { project_id: 'other' } path { kind: 'A' id: 1 } }",
        "key_value { partition_id { project_id: 'PROJECT' } path { kind: '__BlobInfo__' name: 'b' } }",
        "entity_value { key { partition_id { project_id: 'other' } path { kind: 'A' id: 1 } } }",
        "blob_value: 'x\\234' meaning: 22 exclude_from_indexes: true"
      })
  void aValueThatTheModelLacksLoadsWrappedAndIsWrittenBackAsItWas(String value) throws IOException {
    fixture.putNative(
        KEY,
        "properties { key: 'one' value { %s } } properties { key: 'many' value { array_value { values { %s } } } }"
            .formatted(value, value));
    var before = fixture.getNative(KEY);
    Entity loaded = store.get(KEY).orElseThrow();
    assertThat(Value.parseFrom(loaded.getEntity("one").getBytes("google.datastore.v1.Value")))
        .isEqualTo(before.getPropertiesOrThrow("one"));
    store.delete(KEY);
    store.put(loaded);
    assertThat(fixture.getNative(KEY)).isEqualTo(before);
  }

  @Test
  void anEntityThatOnlyLooksLikeAWrapperComesBackAsItWent() {
    for (byte[] bytes :
        List.of(new byte[] {-1}, Value.newBuilder().setIntegerValue(1).build().toByteArray())) {
      Entity lookalike = Entity.embedded().setUnindexed(ForeignValues.PROPERTY, bytes).build();
      Entity entity = Entity.builder(KEY).set("v", lookalike).build();
      store.put(entity);
      assertThat(store.get(KEY)).contains(entity);
    }
  }

  @Test
  void aTransactionKeepsTheLegacyDetailsOfWhatItDoesNotChange() {
    fixture.putNative(
        KEY,
        """
        properties { key: 'email' value { string_value: 'a@example.com' meaning: 8 } }
        properties { key: 'partly' value { array_value {
          values { string_value: 'short' }
          values { string_value: '%s' exclude_from_indexes: true } } } }
        """
            .formatted("x".repeat(2_000)));
    var before = fixture.getNative(KEY).getPropertiesMap();
    store.transact(
        tx -> {
          Entity loaded = tx.get(KEY).orElseThrow();
          assertThat(loaded.getString("email")).isEqualTo("a@example.com");
          tx.put(loaded.toBuilder().set("added", 1).build());
        });
    assertThat(fixture.getNative(KEY).getPropertiesMap()).containsAllEntriesOf(before).hasSize(3);

    Versioned<Entity> read = store.getVersioned(KEY).orElseThrow();
    store.putIfUnchanged(
        read.value().toBuilder().set("more", 2).build(), Version.of(read.version().token()));
    assertThat(fixture.getNative(KEY).getPropertiesMap()).containsAllEntriesOf(before).hasSize(4);
    assertThatThrownBy(() -> store.putIfUnchanged(read.value(), Version.of(read.version().token())))
        .isInstanceOf(ConflictException.class);
  }

  @Test
  void anEntityPastKindredsLimitsCanBeReadAndDeleted() {
    fixture.putNative(
        KEY,
        "properties { key: 'big' value { string_value: '%s' exclude_from_indexes: true } }"
            .formatted("x".repeat(1_040_000)));
    assertThat(store.get(KEY).orElseThrow().getString("big")).hasSize(1_040_000);
    store.delete(KEY);
    assertThat(store.get(KEY)).isEmpty();
  }

  @Test
  void anIndexBuildRewritesOnlyWhatWasStoredUnindexed() {
    try (Fixture own = new Fixture(Emulators.DATASTORE)) {
      own.open(Schema.of(), Fixture.BRIEF);
      String tags = "properties { key: 'tags' value { %s } }";
      own.putNative(Key.of("Row", 1), tags.formatted("string_value: 'a'"));
      own.putNative(
          Key.of("Row", 2), tags.formatted("string_value: 'a' exclude_from_indexes: true"));
      own.putNative(
          Key.of("Row", 3),
          tags.formatted(
              "array_value { values { string_value: 'b' } values { string_value: 'a' exclude_from_indexes: true } }"));
      List<Long> written = new CopyOnWriteArrayList<>();
      own.proxy
          .on("Commit")
          .always(
              (request, server) -> {
                for (var mutation : CommitRequest.parseFrom(request.body()).getMutationsList()) {
                  mutation.getUpdate().getKey().getPathList().stream()
                      .filter(element -> element.getKind().equals("Row"))
                      .forEach(element -> written.add(element.getId()));
                }
                return server.send(request.body());
              });
      Store indexed = own.open(Schema.of(Index.on("Row").equalTo("tags")), Fixture.BRIEF);
      assertThat(indexed.list(Query.of("Row").eq("tags", "a"))).hasSize(3);
      assertThat(written).containsOnly(2L, 3L);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"RELEASED", "CURRENT"})
  void noTtlPolicyReachesAReceiptOnceTheFirstReleaseIsShutOut(Catalog.Era era) {
    try (Fixture own = new Fixture(Emulators.DATASTORE)) {
      own.putNative(
          Catalog.EMPTY
              .withEra(era)
              .withTimes(Duration.ofHours(1), Duration.ofMinutes(1))
              .next()
              .toEntity());
      Store store = own.open(Schema.of());
      String id = "6f1c1e0a-9d3b-4c55-8a7e-0b1d2c3e4f50";
      TransactionOptions once =
          TransactionOptions.defaults().idempotencyKey(id).receiptLifetime(Duration.ofDays(1));
      store.transactAndGet(once, tx -> Instant.EPOCH);

      assertThat(own.getNative(SystemKeys.receipt(id)).getPropertiesMap().values())
          .filteredOn(value -> value.hasTimestampValue())
          .hasSize(era == Catalog.Era.CURRENT ? 0 : 3);
      assertThat(store.<Instant>transactAndGet(once, tx -> Instant.MAX)).isEqualTo(Instant.EPOCH);
    }
  }
}
