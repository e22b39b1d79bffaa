package dev.kindred.spanner;

import com.google.cloud.spanner.DatabaseAdminClient;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.Options;
import com.google.cloud.spanner.ReadContext.QueryAnalyzeMode;
import com.google.cloud.spanner.ResultSet;
import com.google.cloud.spanner.Statement;
import com.google.spanner.v1.ResultSetStats;
import dev.kindred.Entity;
import dev.kindred.StoreException;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Range;
import dev.kindred.spi.Scan;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.Sandbox;
import java.util.List;
import java.util.stream.IntStream;

/** The probes of {@code kindred check} that need Spanner's own requests. */
record SpannerProbes(Connection connection) {
  /** Valid in both dialects. */
  private static final Statement DIALECT =
      Statement.of(
          "SELECT option_value FROM information_schema.database_options WHERE option_name = 'database_dialect'");

  private static final Statement DESCENDING =
      Statement.of(
          "SELECT INDEX_STATE FROM INFORMATION_SCHEMA.INDEXES WHERE INDEX_NAME = '"
              + Layout.BY_ENTRY_DESC
              + "'");

  /** A short page is read from the middle of so many entities. Other probes use lower ranks. */
  private static final int ENTITIES = 100;

  private static final int PAGE = 3;

  List<Probe> all() {
    return List.of(
        Probe.of(
                "dialect",
                "The database is of the GoogleSQL dialect",
                "Kindred needs a GoogleSQL database, and the role roles/spanner.databaseUser on it.",
                this::dialect)
            .as(Probe.Role.READ_GATE),
        Probe.of(
            "backward",
            "The descending native index is ready, if an index is reversible",
            "A backward page reads all that lies before it, until this has run: "
                + Layout.DESCENDING_DDL,
            this::backward),
        Probe.of(
            "plan",
            "A page after a cursor seeks to its place, and stops at its limit",
            "Results are right, but a page costs as much as the whole query. Keep ranges short.",
            this::plan),
        Probe.of(
            "mutations",
            "An index entry counts as many mutations as Kindred reckons",
            "A batch or transaction with over 10,000 index entries can be refused. Keep them smaller.",
            this::mutations),
        Probe.question("ddl", "Whether these credentials may change the schema", this::ddl));
  }

  private Finding ddl(Sandbox box) {
    DatabaseId database = connection.database();
    DatabaseAdminClient admin = connection.spanner().getDatabaseAdminClient();
    try {
      Iterable<String> granted =
          connection.reading(
              box.call(),
              (client, exchange) ->
                  admin.testDatabaseIAMPermissions(
                      database.getInstanceId().getInstance(),
                      database.getDatabase(),
                      List.of("spanner.databases.updateDdl")));
      return Finding.learned(
          granted.iterator().hasNext()
              ? "They may."
              : "They may not. Apply SpannerBackend.ddl(schema) yourself before the first reversible index.");
    } catch (StoreException e) {
      if (Errors.is(e, ErrorCode.UNIMPLEMENTED)) {
        return Finding.untested("The server has no access control.");
      }
      throw e;
    }
  }

  private Finding dialect(Sandbox box) {
    return Finding.heldIf(
        !text(DIALECT, box).equals("POSTGRESQL"), "It is of the PostgreSQL dialect.");
  }

  private Finding backward(Sandbox box) {
    if (!Layout.readsBackwards(box.storedCatalog().entries().stream().map(Catalog.Entry::index))) {
      return Finding.untested("The store has no reversible index.");
    }
    return Finding.heldIf(
        text(DESCENDING, box).equals("READ_WRITE"), "It is missing, or still being filled.");
  }

  /** The first value that a query finds, or an empty text. */
  private String text(Statement query, Sandbox box) {
    return Reads.retrying(
        box.call(),
        () ->
            connection.read(
                box.call(),
                tx -> tx.executeQuery(query),
                rows -> rows.next() ? rows.getString(0) : ""));
  }

  private Finding plan(Sandbox box) {
    List<Entity> entities =
        IntStream.range(ENTITIES, 2 * ENTITIES)
            .mapToObj(n -> Entity.builder(box.key("plan" + n)).set(Sandbox.RANK, n).build())
            .toList();
    box.putAll(entities);
    Range range = box.ranks(ENTITIES, 2L * ENTITIES);
    Scan page = range.scan().batch(range.positions(entities.get(ENTITIES / 2)).get(0), PAGE);
    String scanned =
        Reads.retrying(
            box.call(),
            () ->
                connection.read(
                    box.call(),
                    tx ->
                        tx.analyzeQuery(
                            ScanSql.rows(page, Layout.BY_ENTRY), QueryAnalyzeMode.PROFILE),
                    SpannerProbes::rowsScanned));
    if (!scanned.matches("[0-9]+")) {
      return Finding.untested("The server does not say how many rows a query reads.");
    }
    return Finding.heldIf(
        Long.parseLong(scanned) < ENTITIES / 2,
        "It read " + scanned + " rows for a page of " + PAGE + ".");
  }

  private static String rowsScanned(ResultSet rows) {
    while (rows.next()) {
      // The statistics come after the last row.
    }
    ResultSetStats stats = rows.getStats();
    var scanned = stats == null ? null : stats.getQueryStats().getFieldsMap().get("rows_scanned");
    return scanned == null ? "" : scanned.getStringValue();
  }

  private Finding mutations(Sandbox box) {
    Entity entity =
        Entity.builder(box.key("mutations")).set(Sandbox.RANK, List.of(-1, -2, -3, -4)).build();
    Rows rows = new Rows(box.storedCatalog());
    rows.add(new RowWrite(box.catalog().put(entity)), OldRow.ABSENT);
    long counted =
        Reads.retrying(
            box.call(),
            () ->
                connection.reading(
                    box.call(),
                    (client, exchange) -> {
                      var reply = client.writeWithOptions(rows.mutations(), Options.commitStats());
                      return reply.hasCommitStats() ? reply.getCommitStats().getMutationCount() : 0;
                    }));
    return counted == 0
        ? Finding.untested("The server does not say how many mutations a commit has.")
        : Finding.heldIf(
            counted <= rows.reckoned(),
            "Spanner counted " + counted + " for a put, and Kindred " + rows.reckoned() + ".");
  }
}
