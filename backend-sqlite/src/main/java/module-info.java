/** The backend in a SQLite file. */
module dev.kindred.sqlite {
  requires transitive dev.kindred;
  requires java.sql;
  requires org.xerial.sqlitejdbc;
  requires static com.google.guice;
  requires static org.jspecify;

  exports dev.kindred.sqlite;

  provides dev.kindred.spi.BackendProvider with
      dev.kindred.sqlite.SqliteProvider;
}
