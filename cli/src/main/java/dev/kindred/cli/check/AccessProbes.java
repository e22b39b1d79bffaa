package dev.kindred.cli.check;

import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Range;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Sandbox;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** Whether entities can be read, written and deleted at all, and how large they can be. */
final class AccessProbes {
  private static final String GRANT =
      "Check the URL, and that these credentials have the rights that the backend's page lists.";

  /** So many of this size pass 4 MB together, and each still fits one item on DynamoDB. */
  private static final int LARGE_ENTITIES = 11;

  private static final int LARGE_BYTES = 390_000;

  /** More than a key of the sandbox and the name of a property take. */
  private static final int MARGIN = 200;

  private AccessProbes() {}

  static List<Probe> all() {
    return List.of(
        Probe.of("read", "The catalog can be read, and entities listed", GRANT, AccessProbes::read)
            .as(Probe.Role.READ_GATE),
        // Nothing is written that could not be removed.
        Probe.of("write", "Entities can be deleted and written", GRANT, AccessProbes::write)
            .as(Probe.Role.WRITE_GATE),
        Probe.of(
            "values",
            "Every type of value comes back unchanged, a string with NUL included",
            "Such values would be refused or changed. Keep them as bytes.",
            AccessProbes::values),
        Probe.of(
                "large-write",
                "The largest entities fit in one transaction, under one root key",
                "Transactions near 3 MB can fail. Keep them smaller.",
                AccessProbes::largeWrite)
            .as(Probe.Role.HEAVY),
        Probe.of(
                "large-reads",
                "Entities that a transaction only reads or deletes do not count towards its size",
                "A transaction that reads or deletes over 4 MB is refused, with nothing written. Split it.",
                AccessProbes::largeReads)
            .as(Probe.Role.HEAVY));
  }

  private static Finding read(Sandbox box) {
    box.keys(Range.ofKeys(box.kind()), 1);
    return box.storedCatalog().revision() > 0
        ? Finding.HELD
        : new Finding(Probe.Verdict.HELD, "There is none yet: Kindred has never written here.");
  }

  private static Finding write(Sandbox box) {
    Entity entity = Entity.builder(box.key("write")).build();
    box.deleteAll(List.of(entity.key()));
    box.put(entity);
    if (box.get(entity.key()) == null) {
      return Finding.failed("An entity was not there after its write.");
    }
    box.deleteAll(List.of(entity.key()));
    return Finding.heldIf(box.get(entity.key()) == null, "An entity outlived its delete.");
  }

  private static Finding values(Sandbox box) {
    Entity sent =
        Entity.builder(box.key("values"))
            .set("nul", "a\0b")
            .set("text", List.of("", "\uD83D\uDE00\uFFFF"))
            .set("longs", List.of(Long.MIN_VALUE, Long.MAX_VALUE))
            .set("doubles", List.of(Double.NaN, Double.MIN_VALUE, Double.NEGATIVE_INFINITY, 1.0))
            .set("bytes", new byte[] {0, -1})
            .set("time", Instant.parse("2024-02-29T12:30:45.123456Z"))
            .set("key", box.key("other"))
            .set("point", new GeoPoint(51.5, -0.25))
            .set("empty", List.of())
            .set("embedded", Entity.embedded().set("null", null).set("flag", true).build())
            .setUnindexed("long", "x".repeat(Limits.INDEXABLE_BYTES + 1))
            .build();
    box.put(sent);
    Entity read = box.get(sent.key());
    List<String> changed =
        sent.names().stream()
            .filter(name -> read == null || !Objects.equals(sent.get(name), read.get(name)))
            .toList();
    return Finding.heldIf(changed.isEmpty(), "These came back changed: " + changed + ".");
  }

  private static Finding largeWrite(Sandbox box) {
    // One entity of the largest size, and as many as fit beside it that DynamoDB keeps inline.
    int beside = (Limits.TRANSACTION_BYTES - Limits.ENTITY_BYTES) / LARGE_BYTES;
    Key root = box.key("large-write");
    List<Entity> entities =
        IntStream.rangeClosed(0, beside)
            .mapToObj(
                n ->
                    sized(
                        root.child(root.kind(), n + 1),
                        n == 0 ? Limits.ENTITY_BYTES - MARGIN : LARGE_BYTES))
            .toList();
    boolean whole =
        box.commit(entities.stream().map(box.catalog()::put).toList())
            && entities.stream().allMatch(entity -> entity.equals(box.get(entity.key())));
    // If a plain delete loses its reply, DynamoDB's chunks of that entity stay until a sweep.
    Key largest = entities.get(0).key();
    box.commit(List.of(Mutation.delete(largest).expecting(box.version(largest))));
    return Finding.heldIf(whole, "They did not come back as written.");
  }

  private static Finding largeReads(Sandbox box) {
    List<Key> keys =
        IntStream.range(0, LARGE_ENTITIES).mapToObj(n -> box.key("large" + n)).toList();
    keys.forEach(key -> box.put(sized(key, LARGE_BYTES)));
    List<Mutation> checks =
        keys.stream().map(key -> Mutation.check(key, box.version(key))).toList();
    List<Mutation> withPut = new ArrayList<>(checks);
    withPut.add(box.catalog().put(sized(box.key("small"), 1)));
    List<Mutation> deletes =
        checks.stream()
            .map(each -> Mutation.delete(each.key()).expecting(each.expected()))
            .toList();
    return Finding.heldIf(
        box.commit(withPut) && box.commit(deletes), "A commit met a conflict that was none.");
  }

  private static Entity sized(Key key, int bytes) {
    return Entity.builder(key).setUnindexed("bytes", new byte[bytes]).build();
  }
}
