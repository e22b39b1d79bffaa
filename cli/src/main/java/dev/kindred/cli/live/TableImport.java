package dev.kindred.cli.live;

import static java.util.Objects.requireNonNull;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Store;
import dev.kindred.Usage;
import dev.kindred.cli.input.JsonTree;
import dev.kindred.cli.input.TableItems;
import dev.kindred.cli.transfer.Comparison;
import dev.kindred.cli.transfer.Contents;
import dev.kindred.cli.transfer.Loader;
import dev.kindred.cli.transfer.Source;
import dev.kindred.cli.transfer.Staging;
import dev.kindred.dynamodb.ExistingTable;
import dev.kindred.dynamodb.ExistingTable.Description;
import dev.kindred.dynamodb.ExistingTable.Page;
import dev.kindred.dynamodb.TableStream;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Parts;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.RateLimiter;
import dev.kindred.spi.support.Text;
import dev.kindred.spi.support.Workers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Copies a table into a store, and keeps it current. One thread takes turns between the scan and
 * the stream, and each turn ends with its writes. So an item that changes after a page has read it
 * is read again after that page was written, and an older state never overwrites a newer one.
 */
public final class TableImport implements AutoCloseable {
  /** The person who runs the import. */
  public interface Listener {
    void note(String message);

    /** Returns only if the user agrees. */
    void ask(String consequence);

    void progress(String step, long done, long total);

    /** Tells how far the store is behind the table. */
    void lag(Duration lag, long changes);

    /** Takes an item that cannot be written, or throws to stop the import. */
    void refused(Map<String, ?> key, String problem, Map<String, ?> item);
  }

  private static final int PAGE = 1_000;
  private static final int MAX_SEGMENTS = 64;
  private static final int MAX_BLOCKED = 200;
  private static final Duration PAUSE = Duration.ofMillis(250);
  private static final Duration SAVING = Duration.ofMinutes(1);

  private final ExistingTable table;
  private final Description description;
  private final TableItems items;
  private final Store store;
  private final Listener listener;
  private final Target target;
  private final Bookmark bookmark;
  private final RateLimiter limiter;
  private final int segments;
  private final Workers workers = new Workers("kindred-import", MAX_SEGMENTS, 0);
  private @Nullable Follower follower;
  private long retypings;
  private long changes;
  private boolean resumed;

  /** The pace slows down when the usage, which both sides count in, shows throttling. */
  public TableImport(
      ExistingTable table,
      Description description,
      TableItems items,
      Store store,
      BulkOptions pace,
      Usage usage,
      Listener listener) {
    this.table = table;
    this.description = description;
    this.items = items;
    this.store = store.metered(usage);
    this.listener = listener;
    this.target = new Target(this.store, items, listener);
    this.bookmark = new Bookmark(store, description.id(), items.kinds().toString());
    this.limiter = new RateLimiter(pace.rate().orElse(Rate.rampUp()), usage);
    this.segments = Math.min(MAX_SEGMENTS, pace.workers().orElse(8));
  }

  /** Goes on from an earlier run if it can, and otherwise starts from the beginning. */
  public void start(boolean follow, boolean restart) {
    String stream = follow ? stream(description) : "";
    String obstacle = restart ? "" : obstacle(stream);
    if (bookmark.exists() && obstacle == null) {
      resumed = true;
      items.restore(bookmark.surveys);
      save();
      listener.note(
          Text.format(
              "Going on with the import that began at %s, after %,d items.",
              bookmark.began, bookmark.scanned));
      open(stream);
    } else {
      begin(stream, bookmark.exists() && obstacle != null ? obstacle : "");
    }
  }

  /** Why the earlier run cannot be gone on with, or null if it can. */
  private @Nullable String obstacle(String stream) {
    if (!bookmark.fingerprint.equals(items.fingerprint())) {
      return "The mapping is not that of the earlier run. ";
    } else if (bookmark.stream.equals(stream)) {
      return null;
    }
    return stream.isEmpty()
        ? "The earlier run had --follow. "
        : "The earlier run did not follow the table's present stream. ";
  }

  private void open(String stream) {
    closeFollower();
    follower =
        stream.isEmpty() ? null : new Follower(table.stream(stream), bookmark, workers.parallel());
  }

  private static String stream(Description table) {
    if (table.stream() == null) {
      throw new InvalidInputException(
          "Table "
              + table.name()
              + " has no stream to follow. Turn one on, of any view type: aws dynamodb update-table --table-name "
              + table.name()
              + " --stream-specification StreamEnabled=true,StreamViewType=KEYS_ONLY");
    }
    return table.stream();
  }

  /** Whether an item has become an entity, in this run or in the one that it goes on from. */
  public boolean hasImported() {
    return target.hasWritten() || (resumed && !occupiedKinds().isEmpty());
  }

  private List<String> occupiedKinds() {
    return Contents.queries(items.kinds(), kind -> true).stream()
        .filter(query -> !store.list(query.keysOnly().limit(1)).isEmpty())
        .map(Query::kind)
        .toList();
  }

  private void begin(String stream, String reason) {
    List<String> held = occupiedKinds();
    if (!held.isEmpty()) {
      listener.ask(
          reason
              + "This reads the whole table, and replaces the entities of "
              + String.join(", ", held)
              + " that have its items' keys."
              + (stream.isEmpty() ? "" : " It deletes the others of those kinds."));
    }
    bookmark.rewind(segments);
    bookmark.shards.clear();
    bookmark.blocked.clear();
    bookmark.fingerprint = items.fingerprint();
    bookmark.stream = stream;
    bookmark.began = Instant.now();
    bookmark.current = bookmark.began;
    bookmark.stale = !held.isEmpty() && !stream.isEmpty();
    open(stream);
    if (follower != null) {
      // This fails unless the stream already takes every change.
      follower.list();
    }
    save();
  }

  /** Scans what is left of the table, and returns how many items the whole scan has read. */
  public long scan() {
    while (!bookmark.isScanned() || (follower == null && !bookmark.blocked.isEmpty())) {
      if (bookmark.isScanned()) {
        // An item that is read again may have a wider number, which starts the scan anew.
        retryBlocked(false);
      } else {
        scanPages();
      }
    }
    if (follower == null) {
      bookmark.delete();
    }
    return bookmark.scanned;
  }

  private void scanPages() {
    List<Map<String, ?>> found = pages(bookmark.segments);
    if (bookmark.scanned == 0) {
      // The whole scan is yet to be written, so these cannot change its types too late.
      found.forEach(items::see);
      items.requireSpelling();
      retypings = items.retypings();
    }
    bookmark.scanned += found.size();
    write(found, List.of(), true);
    save();
    listener.progress(
        "Importing", bookmark.scanned, Math.max(bookmark.scanned, description.items()));
    if (follower != null) {
      poll(false);
    }
  }

  /** Reads the next page of each segment side by side, and moves their positions on. */
  private List<Map<String, ?>> pages(List<String> positions) {
    List<Integer> open =
        IntStream.range(0, positions.size())
            .filter(i -> !positions.get(i).equals(Bookmark.END))
            .boxed()
            .toList();
    int limit = Math.max(1, limiter.batchSize(PAGE * open.size()) / open.size());
    limiter.acquire(limit * open.size(), () -> false);
    List<Page> pages =
        workers
            .parallel()
            .map(
                open,
                i ->
                    table.scan(
                        i,
                        positions.size(),
                        (Map<?, ?>) JsonTree.parse(positions.get(i), "A position"),
                        limit));
    List<Map<String, ?>> found = new ArrayList<>();
    for (int i = 0; i < pages.size(); i++) {
      Page page = pages.get(i);
      found.addAll(page.items());
      positions.set(open.get(i), page.next() == null ? Bookmark.END : JsonTree.text(page.next()));
    }
    limiter.refund(limit * open.size() - found.size());
    return found;
  }

  private void write(List<Map<String, ?>> found, Collection<Key> gone, boolean mayWait) {
    bookmark.requireMine();
    for (Map<String, ?> key :
        target.write(found, gone, mayWait && bookmark.blocked.size() < MAX_BLOCKED)) {
      bookmark.blocked.add(JsonTree.text(key));
    }
    if (items.retypings() != retypings) {
      retypings = items.retypings();
      listener.note(
          "Some numbers need a wider type than those before them, so the scan starts again. Types in a mapping spare that.");
      bookmark.rewind(segments);
    }
  }

  private void save() {
    bookmark.surveys = items.saved();
    bookmark.save();
  }

  /** Applies the stream's next changes, and returns whether there were none. */
  private boolean poll(boolean thorough) {
    try {
      boolean quiet = requireNonNull(follower).poll(thorough, keys -> refresh(keys, true));
      if (!quiet) {
        retryBlocked(true);
        save();
      }
      return quiet;
    } catch (TableStream.Lost e) {
      listener.note(String.valueOf(e.getMessage()));
      begin(stream(table.describe()), "");
      return false;
    }
  }

  private void retryBlocked(boolean mayWait) {
    List<Map<?, ?>> keys =
        bookmark.blocked.stream()
            .<Map<?, ?>>map(key -> (Map<?, ?>) requireNonNull(JsonTree.parse(key, "A key")))
            .toList();
    bookmark.blocked.clear();
    refresh(keys, mayWait);
  }

  /** Gives the entities of some keys the state that their items have now. */
  private void refresh(List<? extends Map<?, ?>> keys, boolean mayWait) {
    for (List<? extends Map<?, ?>> part : Parts.of(keys, limiter.batchSize(100))) {
      limiter.acquire(part.size(), () -> false);
      List<Map<String, ?>> found = table.get(part);
      Set<Key> gone =
          part.stream().map(items::key).filter(Objects::nonNull).collect(Collectors.toSet());
      found.forEach(item -> gone.remove(items.key(items.keyAttributes(item))));
      write(found, gone, mayWait);
      changes += part.size();
    }
  }

  /**
   * Scans and follows, until the test passes.
   *
   * @param isOver is given the time for which the stream has had nothing new
   */
  public void follow(Predicate<Duration> isOver) throws IOException {
    Instant busy = Instant.now();
    Instant saved = busy;
    for (boolean ending = false; ; ) {
      if (!bookmark.isScanned() || bookmark.stale) {
        listener.note(Text.format("Scanned %,d items. Following the stream.", scan()));
        prune();
        busy = Instant.now();
      }
      boolean quiet = poll(ending);
      Instant now = Instant.now();
      if (quiet && ending) {
        retryBlocked(false);
        save();
        return;
      } else if (saved.plus(SAVING).isBefore(now)) {
        save();
        saved = now;
      }
      busy = quiet ? busy : now;
      ending = quiet && isOver.test(Duration.between(busy, now));
      listener.lag(requireNonNull(follower).lag(), changes);
      // A shard takes only a few requests a second.
      if (!Pauses.sleep(PAUSE, () -> false)) {
        throw Backoff.timedOut(null);
      }
    }
  }

  /**
   * Deletes the entities whose items are gone. One that is made again meanwhile is in the stream.
   */
  private void prune() throws IOException {
    if (bookmark.stale) {
      try (Staging keys =
          read(
              "Finding deleted items",
              item -> {
                Key key = items.key(items.keyAttributes(item));
                return key == null ? null : Entity.builder(key).build();
              })) {
        new Loader(keys, store, List.of())
            .deleteOthers(items.kinds()::contains, BulkOptions.defaults());
      }
      bookmark.stale = false;
      save();
    }
  }

  private Staging read(String step, Function<Map<String, ?>, @Nullable Entity> entityOf)
      throws IOException {
    Staging rows = new Staging();
    try {
      List<String> positions = new ArrayList<>(Collections.nCopies(segments, Bookmark.START));
      while (!positions.stream().allMatch(Bookmark.END::equals)) {
        pages(positions).stream()
            .map(entityOf)
            .filter(Objects::nonNull)
            .forEach(entity -> rows.add(0, entity));
        listener.progress(step, rows.size(), Math.max(rows.size(), description.items()));
      }
      rows.sealKeepingLast();
      return rows;
    } catch (RuntimeException e) {
      rows.close();
      throw e;
    }
  }

  /**
   * Passes on how the table, on the left, differs from the store. It returns how many are alike.
   */
  public long compare(Comparison.Differences found) throws IOException {
    try (Staging rows = read("Comparing", target::entity)) {
      Iterator<Entity> stored =
          new Source(store, Source.Snapshots.NEVER)
              .read(Contents.queries(items.kinds(), kind -> true));
      return Comparison.compare(
          rows.sorted(kind -> true), stored, store.admin().storedSchema().indexes(), found);
    }
  }

  /** Ends the import for good, so that a later one asks before it replaces anything. */
  public void finish() {
    bookmark.delete();
  }

  private void closeFollower() {
    if (follower != null) {
      follower.close();
    }
  }

  @Override
  public void close() {
    closeFollower();
    workers.close();
  }
}
