package dev.kindred.cli.live;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Text;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;

/**
 * How far the import of one table has come. It is kept in the target store, and saved after the
 * writes that it tells of, so a run that is killed repeats some work and skips none.
 */
final class Bookmark {
  private static final String KIND = "Local.TableImport";
  private static final long FORMAT = 1;

  /** The position of a segment or a shard that has not been read, and of one that has ended. */
  static final String START = "";

  static final String END = "end";

  /** For each segment of the scan, the key to go on after, as JSON. */
  final List<String> segments = new ArrayList<>();

  /** For each shard of the stream, the position to go on after. */
  final Map<String, String> shards = new TreeMap<>();

  /** The mapping that the entities were written under. */
  String fingerprint = "";

  List<Entity> surveys = List.of();

  /**
   * The ARN of the stream that has every change since the scan began; empty if none is followed.
   */
  String stream = "";

  Instant began = Instant.EPOCH;

  /** The changes up to about this time have been applied. */
  Instant current = Instant.EPOCH;

  /** Whether the store may have entities whose items were deleted unseen. */
  boolean stale;

  long scanned;

  /** The keys, as JSON, of the items that wait for a unique value which another entity holds. */
  final Set<String> blocked = new LinkedHashSet<>();

  private final Store records;
  private final Key key;
  private final String run = UUID.randomUUID().toString();
  private boolean exists;
  private boolean isMine;

  /** The stored bookmark of a table and a namespace, or else a new one. */
  Bookmark(Store store, String table, String namespace) {
    this.records = store.system();
    this.key = SystemKeys.of(KIND, Text.digest((table + " " + namespace).getBytes(UTF_8)));
    records.get(key).ifPresent(this::load);
  }

  private void load(Entity stored) {
    Entity record = SystemRecords.readable(stored, FORMAT);
    exists = true;
    blocked.addAll(record.getList("blocked", String.class));
    segments.addAll(record.getList("segments", String.class));
    record
        .getList("shards", Entity.class)
        .forEach(shard -> shards.put(shard.getString("id"), shard.getString("at")));
    fingerprint = record.getString("fingerprint");
    surveys = record.getList("surveys", Entity.class);
    stream = record.getString("stream");
    began = record.getInstant("began");
    current = record.getInstant("current");
    stale = record.getBoolean("stale");
    scanned = record.getLong("scanned");
  }

  boolean exists() {
    return exists;
  }

  /** Starts the scan again. */
  void rewind(int count) {
    segments.clear();
    segments.addAll(Collections.nCopies(count, START));
    scanned = 0;
  }

  boolean isScanned() {
    return segments.stream().allMatch(END::equals);
  }

  /** The first call takes the import over from any other run. */
  void save() {
    Entity record =
        SystemRecords.builder(key, FORMAT)
            .setUnindexed("run", run)
            .setUnindexed("blocked", blocked)
            .setUnindexed("segments", segments)
            .setUnindexed(
                "shards",
                shards.entrySet().stream()
                    .map(
                        shard ->
                            Entity.embedded()
                                .set("id", shard.getKey())
                                .set("at", shard.getValue())
                                .build())
                    .toList())
            .setUnindexed("fingerprint", fingerprint)
            .setUnindexed("surveys", surveys)
            .setUnindexed("stream", stream)
            .setUnindexed("began", began)
            .setUnindexed("current", current)
            .setUnindexed("stale", stale)
            .setUnindexed("scanned", scanned)
            .build();
    records.transact(
        tx -> {
          requireMine(tx.get(key));
          tx.put(record);
        });
    isMine = true;
  }

  /** Fails if a later run has taken the import over. */
  void requireMine() {
    requireMine(records.get(key));
  }

  private void requireMine(Optional<Entity> stored) {
    if (isMine && !stored.map(record -> run.equals(record.get("run"))).orElse(false)) {
      throw new StoreException(
          "A later run has taken over the import of this table, so this one stops");
    }
  }

  void delete() {
    records.delete(key);
  }
}
