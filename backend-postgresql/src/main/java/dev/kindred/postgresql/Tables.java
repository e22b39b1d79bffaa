package dev.kindred.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;

/** Creates a store's tables and functions, in the SQL schema that it has to itself. */
final class Tables {
  private static final int FORMAT = 1;

  private static final Pattern NAME = Pattern.compile("(?!pg_)[a-z_][a-z0-9_]{0,62}");

  /** Every statement reads an index in order, however small the table was when it was planned. */
  private static final String PLANS =
      "SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off"
          + " SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off"
          + " SET plan_cache_mode = force_generic_plan";

  private Tables() {}

  /** The name of a schema as it stands in SQL. */
  static String quoted(String schema) {
    if (!NAME.matcher(schema).matches()) {
      throw new InvalidInputException(
          "The name of a PostgreSQL schema must be up to 63 lower-case letters, digits or"
              + " underscores, and start with neither a digit nor pg_");
    }
    return '"' + schema + '"';
  }

  static String ddl(String schema) {
    try (InputStream in = requireNonNull(Tables.class.getResourceAsStream("format-1.sql"))) {
      return new String(in.readAllBytes(), UTF_8)
          .replace("${schema}", quoted(schema))
          .replace("${name}", "'" + schema + "'")
          .replace("${plans}", PLANS);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Creates what is missing, and says whether anything was. Of several processes, one does it. */
  static boolean create(Connection connection, String schema) throws SQLException {
    try (Statement sql = connection.createStatement()) {
      sql.setEscapeProcessing(false);
      sql.execute(
          "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(hashtext('kindred %s'))"
              .formatted(schema));
      if (!holds(sql, "current_setting('server_version_num')::int >= 130000")
          || !holds(sql, "current_setting('server_encoding') = 'UTF8'")) {
        throw new StoreException(
            "A store needs PostgreSQL 13 or later, and a database whose encoding is UTF8");
      }
      String inSchema = "EXISTS (SELECT FROM pg_tables WHERE schemaname = '" + schema + "' AND ";
      boolean missing = !holds(sql, inSchema + "tablename = 'format')");
      if (missing) {
        // CREATE SCHEMA IF NOT EXISTS would need a right on the database even if it does exist.
        if (!holds(sql, "EXISTS (SELECT FROM pg_namespace WHERE nspname = '" + schema + "')")) {
          sql.execute("CREATE SCHEMA " + quoted(schema));
        }
        sql.execute(ddl(schema));
      } else if (!holds(sql, "number = " + FORMAT + " FROM " + quoted(schema) + ".format")) {
        throw new StoreException(
            "The schema "
                + schema
                + " is in a format that this release cannot read. Upgrade Kindred.");
      }
      sql.execute("COMMIT");
      return missing;
    }
  }

  private static boolean holds(Statement sql, String condition) throws SQLException {
    try (ResultSet row = sql.executeQuery("SELECT " + condition)) {
      return row.next() && row.getBoolean(1);
    }
  }
}
