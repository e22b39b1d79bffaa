/** The backend for PostgreSQL. */
module dev.kindred.postgresql {
  requires transitive dev.kindred;
  requires transitive java.sql;
  requires java.naming;
  requires com.fasterxml.jackson.core;
  requires com.zaxxer.hikari;
  requires org.postgresql.jdbc;
  requires static com.google.guice;
  requires static org.jspecify;

  exports dev.kindred.postgresql;

  provides dev.kindred.spi.BackendProvider with
      dev.kindred.postgresql.PostgresqlProvider;
}
