package dev.kindred.spanner;

import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerException;
import dev.kindred.spi.Call;
import java.util.function.Supplier;

/**
 * The points at which the {@link Emulator} departs from the service. The defaults are the
 * service's.
 */
interface Server {
  /** Tells the two apart by the client's settings, without a request. */
  static Server behind(Spanner client) {
    return Emulator.serves(client) ? new Emulator() : new Server() {};
  }

  /** Runs a read-write transaction when the server can take it. */
  default <T> T inTurn(DatabaseClient client, Call call, Supplier<T> transaction) {
    return transaction.get();
  }

  /** Whether an error means only that the server lost the transaction. */
  default boolean lostTransaction(SpannerException e) {
    return false;
  }

  /**
   * Creates a missing database, and returns true. A real one costs money, so it is left to its
   * owner.
   */
  default boolean createDatabase(Connection connection, Call call) {
    return false;
  }
}
