package dev.kindred.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.HexFormat;

/**
 * A group that has started.
 *
 * @param id new for each start, so that no record of an earlier move is taken for one of this
 */
record Group(
    String id,
    KindGroup members,
    int gateCopies,
    Duration readLease,
    Duration freezeLimit,
    boolean finished) {
  static Group read(Entity stored) {
    return new Group(
        stored.getString("id"),
        new KindGroup(
            stored.getString("name"),
            stored.getList("kinds", String.class),
            stored.getList("systemKinds", String.class)),
        (int) stored.getLong("gateCopies"),
        Duration.ofNanos(stored.getLong("readLeaseNanos")),
        Duration.ofNanos(stored.getLong("freezeLimitNanos")),
        stored.getBoolean("finished"));
  }

  Entity toEntity() {
    return Entity.embedded()
        .set("id", id)
        .set("name", name())
        .set("kinds", members.kinds())
        .set("systemKinds", members.systemKinds())
        .set("gateCopies", gateCopies)
        .set("readLeaseNanos", readLease.toNanos())
        .set("freezeLimitNanos", freezeLimit.toNanos())
        .set("finished", finished)
        .build();
  }

  String name() {
    return members.name();
  }

  Group asFinished() {
    return new Group(id, members, gateCopies, readLease, freezeLimit, true);
  }

  Key gate(int copy) {
    return Records.key("Gate", copy + "." + id);
  }

  KindName markers() {
    return Records.kind("Marker." + id);
  }

  KindName stamps() {
    return Records.kind("Stamp." + id);
  }

  /** The record on the mirror that changes whenever the key is synced. */
  Key stamp(Key key) {
    try {
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(key.toString().getBytes(UTF_8));
      return SystemKeys.of(stamps().kind(), HexFormat.of().formatHex(hash, 0, 16));
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  /** The refusal of a step. */
  MigrationException refuse(String step, String reason) {
    return new MigrationException("Cannot " + step + " group " + name() + ": " + reason);
  }

  /** The error for a store that has no gate of this group. */
  MigrationException unknownTo(Side side) {
    return new MigrationException(
        "The store given as the "
            + side
            + " knows nothing of group "
            + name()
            + ", so it is blank or takes part in another move. Check that it is the one with which the move started.");
  }
}
