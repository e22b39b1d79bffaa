package dev.kindred.system.release;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A SQLite file as SQL statements. */
record SqliteDump(String url) implements Dump {
  @Override
  public List<String> read() throws SQLException {
    try (Connection file = DriverManager.getConnection("jdbc:" + url)) {
      List<String> lines = new ArrayList<>();
      for (String pragma : List.of("application_id", "user_version", "journal_mode")) {
        lines.add("PRAGMA " + pragma + " = " + select(file, "PRAGMA " + pragma).get(0));
      }
      lines.add("BEGIN");
      lines.addAll(
          select(file, "SELECT replace(sql, char(10), ' ') FROM sqlite_schema WHERE sql NOT NULL"));
      for (String table : select(file, "SELECT name FROM sqlite_schema WHERE type = 'table'")) {
        List<String> values =
            select(file, "SELECT 'quote(' || name || ')' FROM pragma_table_info('" + table + "')");
        lines.addAll(
            select(
                file,
                "SELECT 'INSERT INTO %s VALUES (' || concat_ws(',', %s) || ')' FROM %s"
                    .formatted(table, String.join(",", values), table)));
      }
      lines.add("COMMIT");
      return lines;
    }
  }

  @Override
  public void write(List<String> lines) throws SQLException {
    try (Connection file = DriverManager.getConnection("jdbc:" + url)) {
      for (String line : lines) {
        try (Statement statement = file.createStatement()) {
          statement.execute(line);
        }
      }
    }
  }

  private static List<String> select(Connection file, String sql) throws SQLException {
    List<String> found = new ArrayList<>();
    try (Statement statement = file.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        found.add(rows.getString(1));
      }
    }
    return found;
  }
}
