package dev.kindred.system;

import dev.kindred.testing.TestServers;
import java.nio.file.Path;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The five backends, each on its server, which starts when it is first needed. */
public enum Backends {
  MEMORY,
  SQLITE,
  DATASTORE,
  DYNAMODB,
  SPANNER;

  /** The Spanner client prints all its options when it is built. */
  private static final Logger GOOGLE = Logger.getLogger("com.google.cloud");

  /** The URL of storage that nothing has used. */
  public String emptyUrl(Path folder) {
    GOOGLE.setLevel(Level.WARNING);
    String name = "test-" + UUID.randomUUID().toString().substring(0, 8);
    return switch (this) {
      case MEMORY -> "mem:";
      case SQLITE -> "sqlite:" + folder.resolve(name + ".db");
      case DATASTORE ->
          "datastore://" + name + "?endpoint=" + TestServers.datastore().hostAndPort();
      case DYNAMODB -> "dynamodb://" + name + "?endpoint=" + TestServers.dynalite().hostAndPort();
      case SPANNER ->
          "spanner://test-project/test-instance/"
              + name
              + "?endpoint="
              + TestServers.spanner().hostAndPort();
    };
  }
}
