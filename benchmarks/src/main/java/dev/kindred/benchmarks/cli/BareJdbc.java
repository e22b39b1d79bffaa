package dev.kindred.benchmarks.cli;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** The least that a Java program must do for the same jobs, on a typed table of a SQLite file. */
public final class BareJdbc {
  private BareJdbc() {}

  /** Takes the SQLite file, then {@code import CSV}, {@code export CSV} or {@code query}. */
  public static void main(String[] args) throws IOException, SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:sqlite:" + args[0]);
        Statement sql = database.createStatement()) {
      if (args[1].equals("import")) {
        sql.execute("PRAGMA journal_mode = WAL");
        sql.execute(
            "CREATE TABLE orders (id INTEGER PRIMARY KEY, customer, status, total REAL, placedAt)");
        load(database, Path.of(args[2]));
      } else if (args[1].equals("export")) {
        try (Writer out = Files.newBufferedWriter(Path.of(args[2]))) {
          print(sql.executeQuery("SELECT * FROM orders"), out);
        }
      } else {
        Writer out = new StringWriter();
        print(sql.executeQuery("SELECT * FROM orders LIMIT 10"), out);
        System.out.print(out);
      }
    }
  }

  /** One transaction, with no quoting and no checks. */
  private static void load(Connection database, Path csv) throws IOException, SQLException {
    database.setAutoCommit(false);
    try (BufferedReader lines = Files.newBufferedReader(csv);
        PreparedStatement insert =
            database.prepareStatement("INSERT INTO orders VALUES (?, ?, ?, ?, ?)")) {
      lines.readLine();
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        String[] fields = line.split(",", -1);
        for (int i = 0; i < fields.length; i++) {
          insert.setString(i + 1, fields[i]);
        }
        insert.executeUpdate();
      }
    }
    database.commit();
  }

  private static void print(ResultSet rows, Writer out) throws IOException, SQLException {
    out.write("id,customer,status,total,placedAt\n");
    while (rows.next()) {
      for (int i = 1; i <= 5; i++) {
        out.append(rows.getString(i)).append(i < 5 ? ',' : '\n');
      }
    }
  }
}
