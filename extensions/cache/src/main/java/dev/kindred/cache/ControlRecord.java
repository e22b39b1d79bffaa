package dev.kindred.cache;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.UUID;

/**
 * What all processes agree on about the shared cache, kept in the store. Stored format 1.
 *
 * @param store keeps this store's entries apart from those of others on the same Redis
 * @param epoch only entries filled under it count
 * @param server the Redis that holds the entries, or will once a suspension ends
 * @param nonce new with every change
 */
record ControlRecord(
    String store,
    String epoch,
    String server,
    boolean suspended,
    String nonce,
    Duration lease,
    Duration permit) {
  static final Key KEY = SystemKeys.of("CacheControl", "redis");
  private static final long FORMAT = 1;

  /** The server of a record that was created while Redis was down. It matches no identity. */
  static final String NO_SERVER = "none";

  static ControlRecord first(String server, Duration lease, Duration permit) {
    return new ControlRecord(
        fresh(), fresh(), server, server.equals(NO_SERVER), fresh(), lease, permit);
  }

  ControlRecord suspend(String nextServer) {
    return new ControlRecord(store, epoch, nextServer, true, fresh(), lease, permit);
  }

  ControlRecord resume() {
    return new ControlRecord(store, fresh(), server, false, fresh(), lease, permit);
  }

  /** A permit, and a margin for clocks that drift and commits that land after their deadline. */
  Duration settling() {
    return permit.plus(permit.dividedBy(4));
  }

  Entity toEntity() {
    return SystemRecords.builder(KEY, FORMAT)
        .setUnindexed("store", store)
        .setUnindexed("epoch", epoch)
        .setUnindexed("server", server)
        .setUnindexed("suspended", suspended)
        .setUnindexed("nonce", nonce)
        .setUnindexed("leaseMillis", lease.toMillis())
        .setUnindexed("permitMillis", permit.toMillis())
        .build();
  }

  static ControlRecord of(Entity stored) {
    SystemRecords.readable(stored, FORMAT);
    return new ControlRecord(
        stored.getString("store"),
        stored.getString("epoch"),
        stored.getString("server"),
        stored.getBoolean("suspended"),
        stored.getString("nonce"),
        Duration.ofMillis(stored.getLong("leaseMillis")),
        Duration.ofMillis(stored.getLong("permitMillis")));
  }

  private static String fresh() {
    return UUID.randomUUID().toString();
  }
}
