package dev.kindred.cli.live;

import static java.util.Objects.requireNonNull;

import dev.kindred.dynamodb.TableStream;
import dev.kindred.dynamodb.TableStream.Change;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.Parts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Finds the keys that have changed. Each is then read again, so the order of records does not
 * matter, and a shard need not wait for the one that it was split from.
 */
final class Follower implements AutoCloseable {
  /** A stream keeps 24 hours. An hour is left for clocks that differ. */
  private static final Duration KEPT = Duration.ofHours(23);

  private static final Duration SKEW = Duration.ofHours(1);
  private static final Duration LISTING = Duration.ofSeconds(10);

  /** Each answer can have 1 MB. */
  private static final int SHARDS_AT_ONCE = 16;

  private final TableStream stream;
  private final Bookmark bookmark;
  private final Parallel parallel;
  private Instant listed = Instant.EPOCH;
  private Duration lag = Duration.ZERO;

  Follower(TableStream stream, Bookmark bookmark, Parallel parallel) {
    this.stream = stream;
    this.bookmark = bookmark;
    this.parallel = parallel;
  }

  /**
   * Reads on once in each shard, and passes the changed keys on before it moves the bookmark.
   *
   * @param thorough whether to look for new shards now, and not only from time to time
   * @return whether it found nothing to do
   * @throws TableStream.Lost if changes can no longer be read
   */
  boolean poll(boolean thorough, Consumer<List<Map<String, ?>>> changed) {
    Instant now = Instant.now();
    if (bookmark.current.plus(KEPT).isBefore(now)) {
      throw new TableStream.Lost(
          "The table's stream keeps changes for a day, and the import is further behind.", null);
    } else if (thorough || listed.plus(LISTING).isBefore(now)) {
      list();
    }
    List<String> open =
        bookmark.shards.keySet().stream()
            .filter(shard -> !Bookmark.END.equals(bookmark.shards.get(shard)))
            .toList();
    Instant reached = now;
    boolean quiet = true;
    for (List<String> shards : Parts.of(open, SHARDS_AT_ONCE)) {
      List<TableStream.Batch> batches = parallel.map(shards, this::read);
      changed.accept(
          batches.stream()
              .flatMap(batch -> batch.changes().stream())
              .filter(this::isSinceScan)
              .<Map<String, ?>>map(Change::key)
              .distinct()
              .toList());
      for (int i = 0; i < shards.size(); i++) {
        List<Change> changes = batches.get(i).changes();
        if (!changes.isEmpty()) {
          Change last = changes.get(changes.size() - 1);
          if (isSinceScan(last)) {
            bookmark.shards.put(shards.get(i), last.position());
          }
          reached = last.at().isBefore(reached) ? last.at() : reached;
          quiet = false;
        }
        if (batches.get(i).ended()) {
          bookmark.shards.put(shards.get(i), Bookmark.END);
          listed = Instant.EPOCH;
          quiet = false;
        }
      }
    }
    lag = Duration.between(reached, now);
    // Shards that came after the last listing may have any backlog.
    reached = listed.isBefore(reached) ? listed : reached;
    if (reached.isAfter(bookmark.current)) {
      bookmark.current = reached;
    }
    return quiet;
  }

  private boolean isSinceScan(Change change) {
    return change.at().isAfter(bookmark.began.minus(SKEW));
  }

  /**
   * Reads on in a shard. The stream drops its oldest records all the time, which loses nothing as
   * long as the shard has had no change since the scan began, so then it is read again.
   */
  private TableStream.Batch read(String shard) {
    String position = requireNonNull(bookmark.shards.get(shard));
    try {
      return stream.read(shard, position);
    } catch (TableStream.Lost e) {
      if (!position.equals(Bookmark.START)) {
        throw e;
      }
      return stream.shards().contains(shard)
          ? stream.read(shard, position)
          : new TableStream.Batch(List.of(), true);
    }
  }

  /** About how old the changes of the last poll were. */
  Duration lag() {
    return lag;
  }

  /** Looks for new shards. */
  void list() {
    Instant now = Instant.now();
    Set<String> shards = stream.shards();
    // Reading a shard that is gone before its end finds the loss.
    bookmark
        .shards
        .entrySet()
        .removeIf(
            shard -> shard.getValue().equals(Bookmark.END) && !shards.contains(shard.getKey()));
    shards.forEach(shard -> bookmark.shards.putIfAbsent(shard, Bookmark.START));
    listed = now;
  }

  @Override
  public void close() {
    stream.close();
  }
}
