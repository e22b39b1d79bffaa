package dev.kindred.sqlite;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.UnavailableException;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.ReadOnlyBackend;
import dev.kindred.spi.support.Reads;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A backend in one SQLite file, which {@link #prepare} creates. Thread-safe, and processes on one
 * machine may share the file. Writers take turns; a write is on disk before it is acknowledged.
 */
public final class SqliteBackend implements Backend {
  private static final Traits TRAITS =
      Traits.defaults()
          .mergesRanges(true)
          .lookupKeys(1_000)
          .writeKeys(2_000)
          .writeBytes(8 << 20)
          .parallelism(1)
          .fenced(true)
          .roundTrips(false)
          .hotSpots(false);

  private final Database database;
  private final Entities entities = new Entities();

  /** A backend on the file, which is not touched before the first call. */
  public SqliteBackend(Path file) {
    this(new Database(file));
  }

  private SqliteBackend(Database database) {
    this.database = database;
  }

  @Override
  public Traits traits() {
    return TRAITS;
  }

  @Override
  public void prepare(Schema schema, Call call) {
    Reads.retrying(call, () -> database.create(call));
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    Database.Work<Lookup> work =
        session -> {
          Map<Key, Versioned<Entity>> found = new HashMap<>();
          for (Key key : keys) {
            Versioned<Entity> stored = entities.get(session, key);
            if (stored != null) {
              found.put(key, stored);
            }
          }
          call.count(0, keys.size(), 0);
          return Lookup.of(found);
        };
    return keys.size() == 1 ? database.read(call, work) : database.readTogether(call, work);
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    Step step = (session, group) -> applyGroup(session, group, false, call);
    return apply(List.of(mutations), step, catalog, call).get(0);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return applyEach(
        mutations, (session, one) -> applyGroup(session, one, false, call), catalog, call);
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return applyEach(
        mutations, (session, one) -> applyGroup(session, one, true, call), catalog, call);
  }

  @Override
  public List<Outcome> fill(
      List<Mutation> mutations, List<Index> indexes, Catalog catalog, Call call) {
    Catalog added =
        catalog.withEntries(
            indexes.stream().flatMap(index -> catalog.entry(index).stream()).toList());
    Step step =
        (session, one) -> {
          Mutation.Put put = (Mutation.Put) one.get(0);
          boolean written = Entries.add(session, added.put(put.entity()).expecting(put.expected()));
          call.count(0, 0, written ? 1 : 0);
          return written ? Outcome.applied() : Outcome.unchanged();
        };
    return applyEach(mutations, step, catalog, call);
  }

  /** What is done with a group of mutations. */
  private interface Step {
    Outcome apply(Session session, List<Mutation> group) throws SQLException;
  }

  private List<Outcome> applyEach(List<Mutation> mutations, Step step, Catalog catalog, Call call) {
    return apply(mutations.stream().map(List::of).toList(), step, catalog, call);
  }

  /** Applies groups, each whole or not at all, in one SQL transaction and so with one disk sync. */
  private List<Outcome> apply(List<List<Mutation>> groups, Step step, Catalog catalog, Call call) {
    boolean onlyChecks = groups.stream().flatMap(List::stream).noneMatch(Mutation::writes);
    // doc:start sqlite-outcomes
    Database.Work<List<Outcome>> work =
        session -> {
          Versioned<Entity> stored = entities.get(session, SystemKeys.CATALOG);
          if (catalog.isStale(stored == null ? null : stored.value())) {
            return Collections.nCopies(groups.size(), Outcome.staleCatalog());
          }
          List<Outcome> outcomes = new ArrayList<>();
          for (List<Mutation> group : groups) {
            outcomes.add(step.apply(session, group));
          }
          return outcomes;
        };
    try {
      return onlyChecks ? database.readTogether(call, work) : database.write(call, work);
    } catch (UnavailableException e) {
      return Collections.nCopies(groups.size(), Outcome.notApplied(e));
    } catch (Database.UncertainCommit e) {
      return Collections.nCopies(groups.size(), Outcome.unknown(e));
    }
    // doc:end
  }

  private static Outcome applyGroup(
      Session session, List<Mutation> group, boolean reindex, Call call) throws SQLException {
    List<Entities.@Nullable Found> rows = new ArrayList<>();
    for (Mutation mutation : group) {
      Entities.Found row = Entities.find(session, mutation.key());
      if (!mutation.allows(row == null ? null : row.version())) {
        return Outcome.conflict();
      }
      rows.add(row);
    }
    int written = 0;
    for (int i = 0; i < group.size(); i++) {
      Entities.Found row = rows.get(i);
      written +=
          group
              .get(i)
              .match(
                  put ->
                      reindex
                          ? Entities.reindex(session, put, row)
                          : Entities.put(session, put, row),
                  delete -> Entities.delete(session, row),
                  check -> 0,
                  Mutation.Update::notOffered);
    }
    call.count(0, 0, written);
    return reindex && written == 0 ? Outcome.unchanged() : Outcome.applied();
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    ScanResult result;
    if (!scan.range().merged().isEmpty()) {
      result = database.read(call, session -> Merges.scan(session, scan));
    } else if (scan.shortcut() != null && scan.range().index() != null) {
      result = Shortcuts.scan(database, scan, call);
    } else {
      result = database.read(call, session -> Scans.scan(session, scan));
    }
    call.count(
        0, result.passed() == null ? result.rows().size() : result.passed().numbers().size(), 0);
    return result;
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return !scan.range().merged().isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(database.read(call, session -> Scans.count(session, scan)));
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return database.readTogether(call, Scans::kinds);
  }

  @Override
  public Optional<Backend> snapshot(Call call) {
    return Optional.of(new ReadOnlyBackend(new SqliteBackend(database.snapshot(call))));
  }

  @Override
  public void dropIndex(Index index, Call call) {
    int deleted;
    do {
      deleted = database.write(call, session -> Entries.deleteSome(session, index));
    } while (deleted > 0);
  }

  @Override
  public void close() {
    database.close();
  }
}
