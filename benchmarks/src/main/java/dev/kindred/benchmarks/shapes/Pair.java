package dev.kindred.benchmarks.shapes;

import dev.kindred.Index;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.benchmarks.TempFolder;
import dev.kindred.benchmarks.WallClock;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.sqlite.SqliteBackend;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A store and its peer, loaded with the same tickets. */
final class Pair implements AutoCloseable {
  private static final int BATCH = 10_000;

  private final Store store;
  private final Tickets data;
  private final TempFolder folder = new TempFolder();
  private final Supplier<Backend> backends;
  private final TicketTables tables;

  Pair(boolean inMemory, int size) throws IOException, SQLException {
    Backend memory = new InMemoryBackend();
    data = new Tickets(size);
    backends = () -> inMemory ? memory : new SqliteBackend(folder.file("kindred.db"));
    store = Store.open(backends.get(), Cases.SCHEMA);
    tables = new TicketTables(inMemory ? Sql.h2() : Sql.sqlite(folder.file("peer.db")));
    store.applySchema();
    tables.create();
    // Each side makes its own objects, so that neither brings them into the other's cache.
    for (int from = 0; from < size; from += BATCH) {
      store.putAll(batch(from).stream().map(Ticket::toEntity).toList());
      tables.insert(batch(from));
    }
    for (Ticket.Attachment attachment : Cases.attachments()) {
      store.put(attachment.toEntity());
      tables.put(attachment);
    }
    tables.index();
  }

  private List<Ticket> batch(int from) {
    return IntStream.range(from, Math.min(from + BATCH, data.size())).mapToObj(data::get).toList();
  }

  List<Case> cases() {
    return new Cases(data, store, tables).all();
  }

  /** The time to add an index, which is dropped again before each turn. */
  WallClock.Medians buildIndex() throws Exception {
    Index index = Index.on("Ticket").equalTo("points").desc("opened");
    Sql sql = tables.sql();
    try (Store newer = Store.open(backends.get(), Schema.of(Cases.SCHEMA, index))) {
      WallClock.Work create =
          () -> sql.execute("CREATE INDEX by_points ON tickets (points, opened DESC)");
      newer.applySchema();
      create.run();
      new Case(
              "index build",
              random -> newer.count(Query.of("Ticket").eq("points", 3).orderByDesc("opened")),
              random -> sql.number("SELECT count(*) FROM tickets WHERE points = 3"))
          .check();
      return new WallClock(8, 7)
          .compare(
              () -> {
                store.admin().drop(index);
                sql.execute("DROP INDEX IF EXISTS by_points");
              },
              newer::applySchema,
              create);
    }
  }

  @Override
  public void close() throws IOException, SQLException {
    store.close();
    tables.sql().close();
    folder.close();
  }
}
