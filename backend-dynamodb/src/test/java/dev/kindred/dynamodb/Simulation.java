package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.Workers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/** One run of seeded writers, a reader and a sweep on the real backend, with its checks. */
final class Simulation {
  private static final Index BY_TAG = Index.on("Indexed").equalTo("tags").asc("rank");
  private static final Index CARRYING =
      Index.on("Carried").equalTo("tags").asc("rank").carrying("write");
  private static final Catalog CATALOG =
      Catalog.EMPTY.withEntries(
          List.of(
              new Catalog.Entry(BY_TAG, Catalog.State.READY, -1),
              new Catalog.Entry(CARRYING, Catalog.State.READY, -1),
              new Catalog.Entry(
                  Index.on("Carried").equalTo("write").eventual(), Catalog.State.READY, 0),
              new Catalog.Entry(
                  Index.on("Indexed").equalTo("write").eventual(), Catalog.State.READY, 0),
              new Catalog.Entry(
                  Index.on("Plain").equalTo("write").eventual(), Catalog.State.READY, 0)));
  private static final List<String> TAGS = List.of("a", "b");
  private static final Blob LARGE = Blob.of(new byte[Drafter.ITEM_BYTES]);

  /** Never deleted, and always with the tag "a" and the rank 0, so every query must find it. */
  private final Key steady;

  private final Index index;

  private final FakeTable table = new FakeTable();
  private final Random random;
  private final Scheduler scheduler;
  private final List<Key> keys;
  private final int largeInTen;
  private final IdentityHashMap<Mutation, Outcome.Status> puts = new IdentityHashMap<>();
  private long counter;

  Simulation(long seed, Map<Integer, Scheduler.Fate> fates) {
    this.random = new Random(new SplittableRandom(seed).nextLong());
    this.scheduler = new Scheduler(random.nextLong(), fates, this::assertNothingIsMissing);
    this.index = seed % 4 == 1 ? CARRYING : BY_TAG;
    this.steady = Key.of(index.kind(), "steady");
    boolean plain = seed % 3 == 0;
    this.keys =
        plain
            ? List.of(Key.of("Plain", 1), Key.of("Plain", 2))
            : List.of(Key.of(index.kind(), 1), steady);
    this.largeInTen = plain ? 5 : (int) (seed % 3) * 2 - 2;
  }

  /** Returns the number of requests that the actors sent. */
  int run(Executor threads) {
    Backend after = process();
    commit(after, List.of(put(steady, random)));
    if (random.nextBoolean()) {
      commit(after, List.of(put(keys.get(0), random)));
    }
    List<Runnable> actors = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      actors.add(actor(2, this::write));
    }
    actors.add(actor(2, (backend, own) -> read(backend)));
    actors.add(actor(2, (backend, own) -> backend.sweep(CATALOG, call())));
    int requests = scheduler.run(actors, threads);

    after.sweep(CATALOG, call());
    scheduler.deliverLateRequests();
    // The first may go on from the progress of a sweep that has died.
    after.sweep(CATALOG, call());
    after.sweep(CATALOG, call());
    assertNoGarbage();
    assertQueriesAreExact(after);
    assertOutcomesWereTrue();
    return requests;
  }

  private Runnable actor(int steps, BiConsumer<Backend, Random> step) {
    Random own = new Random(random.nextLong());
    Backend backend = process();
    return () -> {
      for (int i = 0; i < steps; i++) {
        step.accept(backend, own);
      }
    };
  }

  private Backend process() {
    return new DynamoDbBackend(
        new FakeClient(table, scheduler),
        true,
        "fake",
        new Workers("none", 0, 0),
        new Background(new Workers("none", 0, 0)),
        () -> Nonces.of(++counter * 0x9E3779B97F4A7C15L, 0));
  }

  private static Call call() {
    return Call.within(Duration.ofMinutes(5));
  }

  private void write(Backend backend, Random own) {
    Key key = keys.get(own.nextInt(4) == 0 ? 1 : 0);
    switch (own.nextInt(8)) {
      case 0, 1 -> commit(backend, List.of(change(key, own)));
      case 2 -> commit(backend, List.of(put(key, own).expecting(Version.ABSENT)));
      case 3 -> commit(backend, List.of(change(key, own).expecting(version(backend, key))));
      case 4 ->
          commit(
              backend,
              List.of(
                  change(keys.get(0), own)
                      .expecting(Version.of(version(backend, keys.get(0)).token())),
                  change(keys.get(1), own)));
      case 5 ->
          commit(
              backend,
              List.of(
                  change(keys.get(0), own),
                  Mutation.check(keys.get(1), version(backend, keys.get(1)))));
      default -> {
        List<Mutation> batch = keys.stream().map(each -> change(each, own)).toList();
        List<Outcome> outcomes = backend.write(batch, CATALOG, call());
        for (int i = 0; i < batch.size(); i++) {
          puts.replace(batch.get(i), outcomes.get(i).status());
        }
      }
    }
  }

  private void commit(Backend backend, List<Mutation> mutations) {
    mutations.stream()
        .filter(mutation -> mutation.stores() != null)
        .forEach(put -> puts.put(put, Outcome.Status.UNKNOWN));
    Outcome outcome = backend.commit(mutations, CATALOG, call());
    assertThat(outcome.status()).isNotEqualTo(Outcome.Status.REFUSED);
    if (mutations.stream().allMatch(mutation -> mutation.expected() == null)) {
      assertThat(outcome.status()).isNotEqualTo(Outcome.Status.CONFLICT);
    }
    mutations.forEach(mutation -> puts.replace(mutation, outcome.status()));
  }

  private Mutation change(Key key, Random own) {
    return own.nextInt(3) == 0 && !key.equals(steady) ? Mutation.delete(key) : put(key, own);
  }

  private Mutation put(Key key, Random own) {
    boolean stays = key.equals(steady);
    Mutation put =
        CATALOG.put(
            Entity.builder(key)
                .set("write", ++counter)
                .set(
                    "tags",
                    TAGS.stream()
                        .filter(tag -> own.nextBoolean() || (stays && tag.equals("a")))
                        .toList())
                .set("rank", stays ? 0 : own.nextInt(2))
                .setUnindexed("body", own.nextInt(10) < largeInTen ? LARGE : null)
                .build());
    puts.put(put, Outcome.Status.UNKNOWN);
    return put;
  }

  private static Version version(Backend backend, Key key) {
    Versioned<Entity> stored = Reads.get(backend, key, call());
    return stored == null ? Version.ABSENT : stored.version();
  }

  private void read(Backend backend) {
    Reads.get(backend, keys.get(0), call());
    assertThat(query(backend, "a")).contains(steady);
  }

  /** The keys with a tag. Each row must be of an entity that matches at that very position. */
  private List<Key> query(Backend backend, String tag) {
    Scan scan =
        Range.of(new KindName("", index.kind()), index, null, List.of(tag), Range.Bounds.NONE)
            .scan();
    List<Key> found = new ArrayList<>();
    byte[] after = null;
    do {
      ScanResult result = backend.scan(scan.batch(after, 2), call());
      for (Row row : result.rows()) {
        // The Store checks the other rows by value.
        if (row.sole()) {
          assertThat(scan.range().positions(row.entity())).containsExactly(row.position());
        }
        found.add(row.entity().key());
      }
      after = result.resumeAfter();
    } while (after != null);
    return found;
  }

  /** The rows and chunks that the live entities name. */
  private Set<String> owned() {
    Set<String> owned = new HashSet<>();
    for (Item item : table.all()) {
      Listing.allOf(item).values().forEach(listing -> owned.add(listing.entry() + listing.token()));
      Addresses.chunks(item).forEach(chunk -> owned.add(chunk.text(Item.PARTITION)));
    }
    return owned;
  }

  private Set<String> stored() {
    Set<String> stored = new HashSet<>();
    for (Item item : table.all()) {
      if (item.text(Item.PARTITION).startsWith(Addresses.ROW)) {
        stored.add(RowKey.of(item).entry() + RowKey.tokenOf(item));
      } else if (item.has(Item.DATA)) {
        stored.add(item.text(Item.PARTITION));
      }
    }
    return stored;
  }

  private void assertNothingIsMissing() {
    if (!table.changed()) {
      return;
    }
    Set<String> registered = new HashSet<>();
    table.all().forEach(item -> registered.add(item.text("_kind")));
    for (Item item : table.all()) {
      if (item.isLive()
          && !registered.contains(Addresses.kindOf(item.text(Item.PARTITION)).kind())) {
        throw new AssertionError("The kind of a live entity is not registered");
      }
    }
    table.all().stream().filter(item -> item.has(Item.CARRIED)).forEach(this::assertIsTrue);
    if (!stored().containsAll(owned())) {
      throw new AssertionError(
          "A live entity lacks a row or chunk: it names "
              + owned()
              + ", and the table has "
              + stored());
    }
  }

  /** A row that carries values is believed, so it must be true at every instant. */
  private void assertIsTrue(Item row) {
    Item entity = table.get(Addresses.entity(row.owner(), Addresses.SHARDS).attributes());
    assertThat(Listing.allOf(entity))
        .containsValue(new Listing(RowKey.of(row).entry(), RowKey.tokenOf(row), true));
    assertThat(entity.attributes()).containsAllEntriesOf(row.require(Item.CARRIED).m());
  }

  private void assertNoGarbage() {
    assertThat(stored()).isEqualTo(owned());
    assertThat(table.all())
        .filteredOn(item -> item.text(Item.PARTITION).startsWith(Addresses.ENTITY))
        .allMatch(item -> item.isLive() || item.has(Item.BARRIER));
  }

  private void assertQueriesAreExact(Backend backend) {
    Set<Key> all = new HashSet<>(List.of(steady, keys.get(0), keys.get(1)));
    List<Entity> live =
        Reads.lookup(backend, List.copyOf(all), Consistency.STRONG, call()).values().stream()
            .map(Versioned::value)
            .toList();
    assertThat(live).isSubsetOf(puts.keySet().stream().map(Mutation::stores).toList());
    for (String tag : TAGS) {
      assertThat(query(backend, tag))
          .containsExactlyInAnyOrderElementsOf(
              live.stream()
                  .filter(
                      entity ->
                          entity.key().kind().equals(index.kind())
                              && entity.getList("tags").contains(tag))
                  .map(Entity::key)
                  .toList());
    }
  }

  /** A put is told by its entry in the eventual index, which also an entity in chunks shows. */
  private void assertOutcomesWereTrue() {
    puts.forEach(
        (put, status) -> {
          IndexEntry entry = put.entries().get(put.entries().size() - 1);
          String mark = Addresses.indexPartition(entry, put.key());
          long applied =
              table.history().stream()
                  .filter(item -> mark.equals(item.text(Gsi.ALL.get(0).partition())))
                  .count();
          assertThat(applied)
              .as("Times that a put reported as %s was applied", status)
              .isBetween(
                  status == Outcome.Status.APPLIED ? 1L : 0L,
                  status == Outcome.Status.APPLIED || status == Outcome.Status.UNKNOWN ? 1L : 0L);
        });
  }
}
