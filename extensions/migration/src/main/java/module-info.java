/** Moves live data between backends. */
module dev.kindred.migration {
  requires transitive dev.kindred;
  requires static com.google.guice;
  requires static org.jspecify;

  exports dev.kindred.migration;

  provides dev.kindred.spi.BackendProvider with
      dev.kindred.migration.MigrationProvider;
}
