/** The backend on the Java heap. */
module dev.kindred.inmemory {
  requires transitive dev.kindred;
  requires static com.google.guice;
  requires static org.jspecify;

  exports dev.kindred.inmemory;

  provides dev.kindred.spi.BackendProvider with
      dev.kindred.inmemory.InMemoryProvider;
}
