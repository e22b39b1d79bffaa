package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.spi.SystemKeys;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The records of one {@linkplain dev.kindred.Schema#feed feed} for one kind: stored format 1. Their
 * kinds name the user's, so they move with it.
 *
 * <p>A notice says that a key has changed, and waits for a worker as {@link DueRecords} do. A key
 * has one notice, which each write replaces without reading it. So the leases cannot be kept in the
 * notices: they are in a fixed number of other records, each for the keys that hash to it.
 */
public record FeedRecords(String feed, String kind) {
  private static final long FORMAT = 1;
  private static final String NOTICES = SystemKeys.NAMESPACE + ".Feed.";
  private static final String LEASES = SystemKeys.NAMESPACE + ".FeedLeases.";

  /** Refuses a name or a kind whose records could not be named. */
  public static void check(String feed, String kind) {
    new FeedRecords(DueRecords.checkName("feed", feed), kind).leaseKind();
  }

  /** The records whose notices an index is on, if it is on any. */
  public static Optional<FeedRecords> indexedBy(Index index) {
    String kind = index.kind();
    int colon = kind.indexOf(':');
    return kind.startsWith(NOTICES) && colon > 0
        ? Optional.of(
            new FeedRecords(kind.substring(NOTICES.length(), colon), kind.substring(colon + 1)))
        : Optional.empty();
  }

  /** Whether a kind of the reserved namespace holds the notices or the leases of some feed. */
  public static boolean isKind(String kind) {
    return kind.startsWith(NOTICES) || kind.startsWith(LEASES);
  }

  public String noticeKind() {
    return SystemKeys.ownedKind(NOTICES + feed, kind);
  }

  public String leaseKind() {
    return SystemKeys.ownedKind(LEASES + feed, kind);
  }

  public Index index() {
    return DueRecords.index(noticeKind());
  }

  /** The key of the notice of a user's key. It is no tenant's, so that a wipe is delivered too. */
  public Key noticeOf(Key changed) {
    return SystemKeys.of(noticeKind(), Text.digest(changed.toString()));
  }

  /** A notice that is due at once. */
  public Entity notice(Key changed, Instant now) {
    Entity.Builder notice =
        SystemRecords.builder(noticeOf(changed), FORMAT)
            .setUnindexed("key", changed)
            .setUnindexed("since", now)
            .setUnindexed("failures", 0);
    return DueRecords.place(notice, List.of(feed), DueRecords.nextShard(feed, noticeKind()), now)
        .build();
  }

  /** The user's key that a notice is about. */
  public static Key changed(Entity notice) {
    return SystemRecords.readable(notice, FORMAT).getKey("key");
  }

  /** The key of the record, one of 4,096, that holds the lease on a notice. */
  public Key leasesOf(Key notice) {
    return SystemKeys.of(leaseKind(), notice.name().substring(0, 3));
  }
}
