package dev.kindred.system;

import static dev.kindred.system.Flaw.inCommit;
import static dev.kindred.system.Flaw.inEntity;
import static dev.kindred.system.Flaw.inEntries;
import static dev.kindred.system.Flaw.inMutation;
import static dev.kindred.system.Flaw.inValue;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Outcome.Status;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Reads;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Mistakes in storing entities. */
final class WriteFlaws {
  private WriteFlaws() {}

  static Stream<Flaw> all() {
    return Stream.of(encoding(), entries(), conditions(), atomicity(), upkeep())
        .flatMap(List::stream);
  }

  private static List<Flaw> encoding() {
    return List.of(
        inValue("stores longs as doubles", Long.class, value -> (long) (double) value),
        inValue(
            "reads whole doubles as longs",
            Double.class,
            value -> value == 1.0 ? (Object) 1L : value),
        inValue("loses the sign of zero", Double.class, value -> value + 0.0),
        inValue("stores NaN as null", Double.class, value -> value.isNaN() ? null : value),
        inValue("ends strings at NUL", String.class, value -> value.split("\0", -1)[0]),
        inValue(
            "stores empty strings as null", String.class, value -> value.isEmpty() ? null : value),
        inValue(
            "keeps only milliseconds",
            Instant.class,
            value -> value.truncatedTo(ChronoUnit.MILLIS)),
        inValue("drops the namespace of key values", Key.class, value -> value.inNamespace("")),
        inValue("stores lists as sets", List.class, value -> new LinkedHashSet<>((List<?>) value)),
        inValue("stores empty lists as null", List.class, value -> value.isEmpty() ? null : value),
        inEntity(
            "loses the unindexed mark",
            "Values",
            entity -> {
              Entity.Builder plain = entity.toBuilder();
              entity.names().forEach(name -> plain.set(name, entity.get(name), false));
              return plain.build();
            }),
        inEntity(
            "leaves out null properties",
            "Values",
            entity -> {
              Entity.Builder fewer = entity.toBuilder();
              entity.names().stream()
                  .filter(name -> entity.get(name) == null)
                  .forEach(fewer::remove);
              return fewer.build();
            }),
        inCommit(
            "refuses entities over 400 KB",
            "Limits",
            (sound, mutations, catalog, call) ->
                mutations.stream().anyMatch(mutation -> mutation.bytes() > 400_000)
                    ? Outcome.refused(new StoreException("Too large"))
                    : sound.commit(mutations, catalog, call)));
  }

  private static List<Flaw> entries() {
    Map<Key, List<IndexEntry>> earlier = new ConcurrentHashMap<>();
    return List.of(
        inMutation(
            "leaves stale index entries",
            "Indexes",
            put ->
                put.stores() == null
                    ? put
                    : Flaw.with(
                        put,
                        put.stores(),
                        earlier.merge(
                            put.key(),
                            put.entries(),
                            (old, now) ->
                                Stream.concat(old.stream(), now.stream()).distinct().toList()))),
        inMutation(
            "writes no entries under a condition",
            "Indexes",
            put -> put.expected() == null ? put : Flaw.with(put, put.stores(), List.of())),
        inEntries(
            "keeps one entry for each index",
            "Indexes",
            entries -> {
              Set<Index> seen = new HashSet<>();
              return entries.filter(entry -> seen.add(entry.index()));
            }),
        inEntries("keeps only 100 entries", "Limits", entries -> entries.limit(100)),
        inEntries(
            "skips entries over 1,024 bytes",
            "Limits",
            entries -> entries.filter(entry -> entry.position().length <= 1_024)),
        inEntries(
            "writes only the first shard",
            "Indexes",
            entries ->
                entries.filter(
                    entry ->
                        Math.floorMod(Arrays.hashCode(entry.position()), entry.index().shardCount())
                            == 0)));
  }

  private static List<Flaw> conditions() {
    return List.of(
        inMutation(
            "skips the version check of puts",
            "Versions",
            mutation ->
                mutation instanceof Mutation.Put && !expectsAbsence(mutation)
                    ? mutation.expecting(null)
                    : mutation),
        inMutation(
            "skips the version check of deletes",
            "Versions",
            mutation -> mutation instanceof Mutation.Delete ? mutation.expecting(null) : mutation),
        inMutation(
            "lets an insert overwrite",
            "Keys",
            mutation -> expectsAbsence(mutation) ? mutation.expecting(null) : mutation),
        inMutation(
            "ignores keys that were only read",
            "Concurrency",
            mutation -> !mutation.writes() ? mutation.expecting(null) : mutation),
        inMutation(
            "ignores absent keys that were only read",
            "Transactions",
            mutation ->
                !mutation.writes() && expectsAbsence(mutation)
                    ? mutation.expecting(null)
                    : mutation),
        inMutation(
            "ignores the guards of groups",
            "Groups",
            mutation -> SystemKeys.isSystem(mutation.key()) ? mutation.expecting(null) : mutation),
        inCommit(
            "skips commits that only check",
            "Transactions",
            (sound, mutations, catalog, call) ->
                mutations.stream().noneMatch(Mutation::writes)
                    ? Outcome.applied()
                    : sound.commit(mutations, catalog, call)),
        inCommit(
            "rewrites the keys that it checks",
            "Versions",
            (sound, mutations, catalog, call) ->
                sound.commit(
                    mutations.stream()
                        .map(
                            mutation ->
                                !mutation.writes() && !expectsAbsence(mutation)
                                    ? catalog
                                        .put(Reads.get(sound, mutation.key(), call).value())
                                        .expecting(mutation.expected())
                                    : mutation)
                        .toList(),
                    catalog,
                    call)),
        inCommit(
            "creates the absent siblings that it checks",
            "Transactions",
            (sound, mutations, catalog, call) ->
                sound.commit(
                    mutations.stream()
                        .map(
                            each ->
                                !each.writes()
                                        && expectsAbsence(each)
                                        && each.key().parent().isPresent()
                                    ? catalog
                                        .put(Entity.builder(each.key()).build())
                                        .expecting(Version.ABSENT)
                                    : each)
                        .toList(),
                    catalog,
                    call)),
        inCommit(
            "throws on a foreign version",
            "Versions",
            (sound, mutations, catalog, call) -> {
              mutations.stream()
                  .filter(mutation -> mutation.expected() != null && !expectsAbsence(mutation))
                  .forEach(
                      mutation -> assertThat(mutation.expected().token()).matches("[0-9a-f]+"));
              return sound.commit(mutations, catalog, call);
            }),
        inCommit(
            "ignores a stale catalog",
            "Backend",
            (sound, mutations, catalog, call) -> sound.commit(mutations, Catalog.EMPTY, call)));
  }

  private static List<Flaw> atomicity() {
    return List.of(
        inCommit(
            "applies half a commit",
            "Transactions",
            (sound, mutations, catalog, call) ->
                mutations.stream()
                    .map(each -> sound.commit(List.of(each), catalog, call))
                    .filter(outcome -> outcome.status() != Status.APPLIED)
                    .findFirst()
                    .orElse(Outcome.applied())),
        inCommit(
            "sends the unconditional puts of other namespaces ahead of a commit",
            "Feeds",
            (sound, mutations, catalog, call) -> {
              Map<Boolean, List<Mutation>> ahead =
                  mutations.stream()
                      .collect(
                          Collectors.partitioningBy(
                              each -> SystemKeys.isSystem(each.key()) && each.expected() == null));
              sound.write(ahead.get(true), catalog, call);
              return sound.commit(ahead.get(false), catalog, call);
            }),
        inCommit(
            "applies only 25 mutations",
            "Backend",
            (sound, mutations, catalog, call) ->
                sound.commit(mutations.stream().limit(25).toList(), catalog, call)),
        inCommit(
            "checks versions before it takes its lock",
            "Concurrency",
            (sound, mutations, catalog, call) -> {
              List<Mutation> checks =
                  mutations.stream()
                      .filter(each -> each.expected() != null)
                      .map(each -> Mutation.check(each.key(), each.expected()))
                      .toList();
              if (checks.isEmpty()) {
                return sound.commit(mutations, catalog, call);
              }
              Outcome checked = sound.commit(checks, catalog, call);
              LockSupport.parkNanos(5_000_000);
              return checked.status() != Status.APPLIED
                  ? checked
                  : sound.commit(
                      mutations.stream().map(each -> each.expecting(null)).toList(), catalog, call);
            }),
        new Flaw(
            "applies a batch as one commit",
            "Batches",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
                    return Collections.nCopies(mutations.size(), commit(mutations, catalog, call));
                  }
                }),
        new Flaw(
            "acknowledges unprocessed writes",
            "Batches",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
                    List<Outcome> outcomes =
                        new ArrayList<>(
                            sound.write(mutations.stream().limit(25).toList(), catalog, call));
                    outcomes.addAll(
                        Collections.nCopies(mutations.size() - outcomes.size(), Outcome.applied()));
                    return outcomes;
                  }
                }));
  }

  private static List<Flaw> upkeep() {
    return List.of(
        inCommit(
            "takes a delete of a record for a check",
            "Tallies",
            (sound, mutations, catalog, call) ->
                sound.commit(
                    mutations.stream()
                        .map(
                            each ->
                                each instanceof Mutation.Delete
                                        && SystemKeys.isSystem(each.key())
                                        && each.expected() != null
                                    ? Mutation.check(each.key(), each.expected())
                                    : each)
                        .toList(),
                    catalog,
                    call)),
        inEntity(
            "keeps the end of an entity in whole seconds, as a native TTL does",
            "Expiry",
            entity ->
                entity.get("until") instanceof Instant end
                    ? entity.toBuilder().set("until", end.truncatedTo(ChronoUnit.SECONDS)).build()
                    : entity),
        new Flaw(
            "reindexes without a condition",
            "Backend",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public List<Outcome> reindex(
                      List<Mutation> mutations, Catalog catalog, Call call) {
                    return sound.write(
                        mutations.stream().map(each -> each.expecting(null)).toList(),
                        catalog,
                        call);
                  }
                }),
        new Flaw(
            "finds nothing to reindex",
            "Backend",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public List<Outcome> reindex(
                      List<Mutation> mutations, Catalog catalog, Call call) {
                    return Collections.nCopies(mutations.size(), Outcome.unchanged());
                  }
                }),
        new Flaw(
            "drops every index of the kind",
            "Backend",
            sound ->
                new ForwardingBackend(sound) {
                  @Override
                  public void dropIndex(Index index, Call call) {
                    Catalog.fromEntity(Reads.get(sound, SystemKeys.CATALOG, call).value())
                        .indexes(new KindName("", index.kind()))
                        .forEach(each -> sound.dropIndex(each, call));
                  }
                }),
        new Flaw(
            "counts ids up from 1",
            "Keys",
            sound ->
                new ForwardingBackend(sound) {
                  private final AtomicLong last = new AtomicLong();

                  @Override
                  public Traits traits() {
                    return super.traits().ids(last::incrementAndGet);
                  }
                }));
  }

  private static boolean expectsAbsence(Mutation mutation) {
    return Version.ABSENT.equals(mutation.expected());
  }
}
