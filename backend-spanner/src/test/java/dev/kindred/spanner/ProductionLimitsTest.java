package dev.kindred.spanner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.spanner.Statement;
import com.google.cloud.spanner.Struct;
import com.google.protobuf.Timestamp;
import com.google.spanner.v1.CommitRequest;
import com.google.spanner.v1.CommitResponse;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Limits;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Usage;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.testing.Fault;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** The limits of the service. The emulator ignores most, so the tests measure what is sent. */
class ProductionLimitsTest extends OnEmulator {
  private static final Schema TAGGED = Schema.of(Index.on("Doc").asc("tags"));

  private static List<Entity> docs(int count, int tags) {
    List<Long> values = LongStream.range(0, tags).boxed().toList();
    return LongStream.rangeClosed(1, count)
        .mapToObj(id -> Entity.builder(Key.of("Doc", id)).set("tags", values).build())
        .toList();
  }

  private static List<Key> keys(List<Entity> entities) {
    return entities.stream().map(Entity::key).toList();
  }

  /** Stores entities that claim so many entries each; writing them all would take a minute. */
  private List<Key> givenDocsWithEntries(int count, int entries) {
    List<Entity> docs = docs(count, 0);
    store.putAll(docs);
    claimEntries(entries);
    return keys(docs);
  }

  private void claimEntries(int entries) {
    Statement claim =
        Statement.of("UPDATE Entities SET EntryCount = " + entries + " WHERE Kind = 'Doc'");
    database().readWriteTransaction().run(tx -> tx.executeUpdate(claim));
  }

  /**
   * Counts as Spanner's quota page does, if each deleted or replaced entity had so many entries.
   */
  private static long mutations(CommitRequest commit, int oldEntries) {
    long count = 0;
    for (var mutation : commit.getMutationsList()) {
      if (mutation.hasDelete()) {
        var keys = mutation.getDelete().getKeySet();
        count += (keys.getKeysCount() + keys.getRangesCount()) * (1L + oldEntries);
      } else {
        var write = mutation.getInsertOrUpdate();
        int indexes = write.getTable().equals("IndexEntries") ? 1 : 0;
        count += (long) write.getValuesCount() * (write.getColumnsCount() + indexes);
      }
    }
    return count;
  }

  /** Acknowledges commits without passing them on, and collects their counts. */
  private List<Long> countCommits(int oldEntries) {
    List<Long> counts = new CopyOnWriteArrayList<>();
    CommitResponse done =
        CommitResponse.newBuilder()
            .setCommitTimestamp(Timestamp.newBuilder().setSeconds(1))
            .build();
    proxy
        .on("Commit")
        .always(
            (request, server) -> {
              counts.add(mutations(CommitRequest.parseFrom(request.body()), oldEntries));
              return request.success(done.toByteArray());
            });
    return counts;
  }

  @Test
  void aDropOfLongKeysStaysWithinTheLimitOfARequest() {
    open(TAGGED);
    List<String> tags = IntStream.range(0, 500).mapToObj(n -> n + "t".repeat(1_400)).toList();
    Key parent = Key.of("Parent", "p".repeat(1_400));
    for (int n = 0; n < 4; n++) {
      store.put(Entity.builder(parent.child("Doc", n + "d".repeat(500))).set("tags", tags).build());
    }
    var large =
        proxy
            .on(request -> request.body().length > 6 << 20)
            .always(Fault.error("INVALID_ARGUMENT", "too large"));
    backend.dropIndex(TAGGED.indexes().get(0), Call.within(Duration.ofMinutes(2)));
    assertThat(large.hits()).isZero();
    assertThat(sql("SELECT 1 FROM IndexEntries LIMIT 1")).isEmpty();
  }

  @Test
  void aBatchOfManyNewEntriesIsSplitIntoCommitsThatFit() {
    open(TAGGED);
    List<Long> counts = countCommits(0);
    store.putAll(docs(14, 1000));
    assertThat(counts).hasSizeGreaterThan(1).allMatch(count -> count <= 80_000);
    assertThat(counts.stream().mapToLong(Long::longValue).sum())
        .isBetween(14 * 6_007L, 14 * 6_008L);
  }

  @Test
  void aBatchThatDeletesManyOldEntriesIsSplitIntoCommitsThatFit() {
    open(TAGGED);
    List<Key> keys = givenDocsWithEntries(100, 1000);
    List<Long> counts = countCommits(1000);
    store.deleteAll(keys);
    assertThat(counts).containsExactly(79 * 1001L, 21 * 1001L);
  }

  @Test
  void theLargestTransactionCanReplaceAsManyEntriesAsItWrites() {
    open(TAGGED);
    givenDocsWithEntries(10, 1000);
    List<Long> counts = countCommits(1000);
    store.transact(tx -> tx.putAll(docs(10, 1000)));
    assertThat(counts).containsExactly(70_080L);
  }

  @Test
  void aTransactionThatWouldBeOverTheLimitIsRefusedWhole() {
    open(TAGGED);
    List<Key> keys = givenDocsWithEntries(80, 1000);
    proxy.clearLog();
    assertThatThrownBy(() -> store.transact(tx -> tx.deleteAll(keys)))
        .isInstanceOf(LimitExceededException.class)
        .hasMessageContainingAll("Doc:", "80,000 mutations", "fewer entities");
    assertThat(proxy.count("Commit")).isZero();
    store.transact(tx -> tx.deleteAll(keys.subList(0, 79)));
    assertThat(store.count(Query.of("Doc"))).isEqualTo(1);
  }

  @Test
  void aTransactionThatWouldBeOverTheLimitTouchesOnlyTheEntriesThatDiffer() {
    open(TAGGED);
    store.putAll(List.of(doc(1, 1, 2, 3, 4), doc(2, 5), doc(3, 6, 7)));
    claimEntries(30_000);
    List<Entity> next = List.of(doc(1, 2, 3, 4, 8), doc(2, 5, 9), doc(3, 6, 7));
    Usage usage = new Usage();
    store
        .metered(usage)
        .transact(
            tx -> {
              tx.getAll(keys(next));
              tx.putAll(next);
            });
    assertThat(usage.writes())
        .as("three entities, tags 8 and 9, and 5 as no longer sole")
        .isEqualTo(6);
    assertThat(sql("SELECT 1 FROM IndexEntries WHERE NOT Sole")).hasSize(8);
    assertThat(store.list(Query.of("Doc").lt("tags", 2))).isEmpty();
    assertThat(store.list(Query.of("Doc").gt("tags", 7))).isEqualTo(next.subList(0, 2));
  }

  private static Entity doc(long id, Integer... tags) {
    return Entity.builder(Key.of("Doc", id)).set("tags", List.of(tags)).build();
  }

  @Test
  void aLargeCommitIsNotRepeatedInTheRequestThatBeginsIt() {
    open(Schema.of());
    String escaped = "\1".repeat(990_000); // six bytes each in JSON
    List<Entity> docs =
        docs(2, 0).stream()
            .map(doc -> doc.toBuilder().setUnindexed("text", escaped).build())
            .toList();
    countCommits(0);
    store.putAll(docs);
    assertThat(proxy.operations()).containsExactly("StreamingRead", "Commit");
  }

  @Test
  void aPageOverTheMostShardsIsWithinTheLimitsOnSql() {
    open(Schema.of(Index.on("Doc").asc("tags").shards(64)));
    List<Entity> docs = List.of(doc(1, 1), doc(2, 2), doc(3, 3));
    store.putAll(docs);
    Query range = Query.of("Doc").le("tags", 3);
    assertThat(store.page(range, 2, store.page(range, 1).next().orElseThrow()).items())
        .isEqualTo(docs.subList(1, 3));
  }

  @Test
  void aBatchIsHalvedWhenSpannerCountsMoreThanKindredDid() {
    open(TAGGED);
    Fault tooMany = Fault.error("INVALID_ARGUMENT", "The transaction contains too many mutations.");
    proxy
        .on("Commit")
        .always(
            (request, server) ->
                mutations(CommitRequest.parseFrom(request.body()), 0) > 50
                    ? tooMany.apply(request, server)
                    : server.send(request.body()));
    store.putAll(docs(10, 1));
    assertThat(store.list(Query.of("Doc"))).isEqualTo(docs(10, 1));
    assertThatThrownBy(() -> store.transact(tx -> tx.putAll(docs(10, 1))))
        .isInstanceOf(LimitExceededException.class);
  }

  @Test
  void theLongestKindKeyAndEntryFitAnIndexKeyTogether() {
    String kind = "k".repeat(1500);
    String namespace = "n".repeat(100);
    open(
        Schema.of(
            Index.on(kind).asc("a").desc("b").asc("c"),
            Index.on(kind).ancestor().equalTo("a", "b", "c")));
    Key parent = Key.of("P", 1).inNamespace(namespace);
    for (int depth = 0; depth < 59; depth++) {
      parent = parent.child("P", 1);
    }
    Entity entity =
        Entity.builder(parent.child(kind, 1))
            .set("a", "a".repeat(1500))
            .set("b", "b".repeat(1500))
            .set("c", "c".repeat(1096))
            .build();
    assertThat(entity.key().byteSize()).isEqualTo(Limits.KEY_BYTES);
    store.put(entity);
    Query all = Query.of(kind).inNamespace(namespace);
    Query fixed = all.eq("a", entity.get("a")).eq("b", entity.get("b")).eq("c", entity.get("c"));
    assertThat(store.list(all.orderBy("a").orderByDesc("b").orderBy("c"))).containsExactly(entity);
    assertThat(store.list(fixed.ancestor(entity.key()))).containsExactly(entity);
    assertThat(backend.kinds(Call.within(Duration.ofMinutes(1))))
        .contains(new KindName(namespace, kind));
  }

  @Test
  void aKeyTooLargeToStoreIsAbsent() {
    open(Schema.of());
    Key huge = Key.of("Doc", 1);
    for (int depth = 0; depth < 10; depth++) {
      huge = huge.child("Doc", "x".repeat(1500));
    }
    Key key = huge;
    Entity small = docs(1, 0).get(0);
    store.put(small);
    assertThat(store.getAll(List.of(key, small.key()))).containsOnlyKeys(small.key());
    assertThat(store.list(Query.of("Doc").ancestor(key))).isEmpty();
    assertThat(store.list(Query.of("Doc").lt(Query.KEY, key))).containsExactly(small);
    store.delete(key);
    store.transact(tx -> assertThat(tx.get(key)).isEmpty());
    store.deleteAll(List.of(key, small.key()));
    assertThat(store.get(small.key())).isEmpty();
  }

  @Test
  void theJsonHoldsNoFractionAndStaysFarBelowEightyLevels() {
    open(Schema.of());
    Object value = Double.valueOf("2.82879384806159008E17");
    for (int depth = 0; depth < Limits.NESTING; depth++) {
      value = Entity.embedded().set("v", value).build();
    }
    Entity entity = Entity.builder(Key.of("Doc", 1)).set("v", value).build();
    store.put(entity);
    String json = sql("SELECT Body FROM Entities WHERE Kind = 'Doc'").get(0).getJson(0);
    assertThat(json.chars().filter(c -> c == '{').count()).isEqualTo(Limits.NESTING + 2);
    assertThat(json.replaceAll("\"[^\"]*\"", "")).doesNotContain(".", "E", "e");
    assertThat(store.get(entity.key())).contains(entity);
  }

  @Test
  void anEntityWhoseJsonIsOverTenMegabytesIsPacked() {
    open(Schema.of());
    Entity entity =
        Entity.builder(Key.of("Doc", 1))
            .setUnindexed("blobs", Collections.nCopies(600_000, new byte[0]))
            .build();
    String packed = "SELECT Body IS NULL, PackedBody IS NOT NULL FROM Entities WHERE Kind = 'Doc'";
    store.put(entity);
    assertThat(sql(packed)).allMatch(row -> row.getBoolean(0) && row.getBoolean(1)).hasSize(1);
    assertThat(store.get(entity.key()).orElseThrow().equals(entity)).isTrue();
    store.put(docs(1, 0).get(0));
    assertThat(sql(packed)).allMatch(row -> !row.getBoolean(0) && !row.getBoolean(1));
  }

  @Test
  void shardsSpreadRisingValuesOverThatManyRanges() {
    open(Schema.of(Index.on("Event").asc("at").shards(8)));
    List<Entity> events =
        LongStream.rangeClosed(1, 160)
            .mapToObj(at -> Entity.builder(Key.of("Event", at)).set("at", at).build())
            .toList();
    store.putAll(events);
    List<Struct> ranges = sql("SELECT COUNT(*) FROM IndexEntries GROUP BY SUBSTR(Entry, 1, 10)");
    assertThat(ranges).hasSize(8).allMatch(range -> range.getLong(0) >= 10);
    assertThat(store.list(Query.of("Event").gt("at", 100).orderBy("at")))
        .isEqualTo(events.subList(100, 160));
  }

  @Test
  void kindsSkipsOverALargeKind() {
    open(Schema.of());
    store.putAll(docs(450, 0));
    store.put(Entity.builder(Key.of("Doc", 1).inNamespace("b")).build());
    store.put(Entity.builder(Key.of("Zebra", 1)).build());
    proxy.clearLog();
    assertThat(backend.kinds(Call.within(Duration.ofMinutes(1))))
        .contains(new KindName("", "Doc"), new KindName("b", "Doc"), new KindName("", "Zebra"));
    assertThat(proxy.count()).isEqualTo(2);
  }
}
