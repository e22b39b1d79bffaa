package dev.kindred.postgresql;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Outcome;
import java.sql.SQLException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Classifies failures by their SQLSTATE. */
final class Errors {
  static final String READ_ONLY = "25006";

  /**
   * Lost or refused connections, rollbacks, exhausted resources, shutdowns and a read-only server.
   */
  private static final Pattern PASSING = Pattern.compile("(08(?!004)|40|53|55P03|57|25006).*");

  /**
   * The errors that only a statement raises, before its commit. Any other may come from a pooler,
   * or from a server that is going down after the commit.
   */
  private static final Pattern UNDONE =
      Pattern.compile("(0A|22|23|25|26|3F|40001|40P01|42|54|55|57014|P0).*");

  private Errors() {}

  static String state(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "08006");
  }

  /** The error of a read, or of a write that did not land. */
  static StoreException translate(SQLException e, String schema) {
    // The details of a server's error can quote a row, so only its first line is shown.
    ServerErrorMessage sent = e instanceof PSQLException p ? p.getServerErrorMessage() : null;
    String state = state(e);
    String message =
        "PostgreSQL: %s (SQLSTATE %s)"
            .formatted(sent == null ? e.getMessage() : sent.getMessage(), state);
    if (PASSING.matcher(state).matches()) {
      return new UnavailableException(message, e);
    }
    return new StoreException(
        switch (state) {
          case "3F000", "42883", "42P01" ->
              "There is no store that this release can read in the schema %s. Check the URL, or create it with applySchema(). %s"
                  .formatted(schema, message);
          case "42P07", "42723", "42710" -> message + ". Give the store a schema of its own.";
          case "26000", "42P05" -> message + ". Behind this pooler, set prepareThreshold=0.";
          default -> message;
        },
        e);
  }

  /** What became of a write that was sent and then failed. */
  static Outcome outcome(SQLException e, String schema) {
    StoreException error = translate(e, schema);
    return UNDONE.matcher(state(e)).matches() ? Outcome.unwritten(error) : Outcome.unknown(error);
  }
}
