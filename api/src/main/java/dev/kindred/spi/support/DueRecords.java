package dev.kindred.spi.support;

import dev.kindred.CompositeName;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Query;
import dev.kindred.spi.SystemKeys;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How records wait for a worker, in order of the time at which they are due: tasks, and the changes
 * of a feed.
 *
 * <p>A record waits in one or more named lines, each cut into eight shards. Both indexed properties
 * start with the shard, so no index grows at one point only, Datastore's built-in ones included.
 * While a line is quiet its records go to its home shard, so an idle worker has one place to watch.
 */
public final class DueRecords {
  public static final int SHARDS = 8;

  /** So many records of a name go to the home shard in each period, from one process. */
  private static final int HOME_RECORDS = 8;

  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** By the hash of a name, its latest period and the records placed in that, as one number. */
  private static final AtomicLongArray PLACED = new AtomicLongArray(1_024);

  private DueRecords() {}

  /** The index that a kind of such records needs. */
  public static Index index(String kind) {
    return Index.on(kind).equalTo("lanes").asc("due");
  }

  /** The name of a queue or a feed, if it is one that a line can have. */
  public static String checkName(String what, String name) {
    if (!name.matches("[\\w.-]{1,100}")) {
      throw new InvalidInputException(
          "A " + what + "'s name takes 1 to 100 letters, digits, '.', '_' and '-'");
    }
    return name;
  }

  /** The shard of a queue or a feed that idle workers watch most closely. */
  public static int home(String name) {
    return Math.floorMod(name.hashCode(), SHARDS);
  }

  /** The shard for one more record of a line, whose queue or feed has the given name. */
  public static int nextShard(String name, String line) {
    long first = Math.floorDiv(System.nanoTime(), PERIOD_NANOS) << 24;
    long placed =
        PLACED.updateAndGet(
                Math.floorMod(line.hashCode(), PLACED.length()),
                before -> before >> 24 == first >> 24 ? before + 1 : first)
            - first;
    return placed < HOME_RECORDS ? home(name) : ThreadLocalRandom.current().nextInt(SHARDS);
  }

  /** Puts a record into lines, where it is due at a time and under no lease given so far. */
  public static Entity.Builder place(
      Entity.Builder record, List<String> lines, int shard, Instant due) {
    return record
        .setUnindexed("shard", shard)
        .set("lanes", lines.stream().map(line -> shard + "/" + line).toList())
        .set("due", position(shard, due))
        .setUnindexed("lease", UUID.randomUUID().toString())
        .remove("leased");
  }

  /**
   * As {@link #place}, for a stored record that a worker takes, and that is due again when its
   * lease ends.
   */
  public static Entity.Builder lease(Entity record, Instant until) {
    return renew(record, until).setUnindexed("lease", UUID.randomUUID().toString());
  }

  /** The record with another end to the lease that it is under. */
  public static Entity.Builder renew(Entity record, Instant until) {
    return record.toBuilder()
        .set("due", position(shard(record), until))
        .setUnindexed("leased", true);
  }

  /** Whether a worker wrote the record when it took it. */
  public static boolean isLeased(Entity record) {
    return record.has("leased");
  }

  /**
   * Whether the stored record, if there is one, is still under the lease that the other was given.
   */
  public static boolean sameLease(Entity leased, @Nullable Entity stored) {
    return stored != null && Objects.equals(stored.get("lease"), leased.get("lease"));
  }

  public static int shard(Entity record) {
    return (int) record.getLong("shard");
  }

  public static Instant due(Entity record) {
    return CompositeName.parse(record.getString("due")).part(1, Instant.class);
  }

  public static boolean isIn(Entity record, String line) {
    return record.getList("lanes").contains(shard(record) + "/" + line);
  }

  /** The records in one shard of a line, earliest first. */
  public static Query in(String kind, String line, int shard) {
    return Query.of(kind)
        .inNamespace(SystemKeys.NAMESPACE)
        .eq("lanes", shard + "/" + line)
        .orderBy("due");
  }

  /** Those of them that are due by a time, from an earlier one on if that is given. */
  public static Query due(String kind, String line, int shard, @Nullable Instant from, Instant to) {
    Query due = in(kind, line, shard).le("due", position(shard, to));
    return from == null ? due : due.ge("due", position(shard, from));
  }

  /** The records in all shards of a line. */
  public static Query in(String kind, String line) {
    return Query.union(
        IntStream.range(0, SHARDS).mapToObj(shard -> in(kind, line, shard)).toList());
  }

  private static String position(long shard, Instant time) {
    return CompositeName.of(shard, time).toString();
  }
}
