package dev.kindred;

import dev.kindred.internal.telemetry.OpenTelemetryReporter;
import io.opentelemetry.api.OpenTelemetry;
import java.time.Duration;
import java.time.Instant;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Is told of each operation of a store and its cost; see {@link StoreOptions#telemetry(Telemetry)}.
 * Implementations are thread-safe, and neither block nor throw.
 */
public interface Telemetry {
  /**
   * Reports spans and metrics, with no values or key names. Only callers of this method need {@code
   * opentelemetry-api} on the class path.
   */
  static Telemetry of(OpenTelemetry openTelemetry) {
    return OpenTelemetryReporter.create(openTelemetry);
  }

  /**
   * Notes that an operation has started.
   *
   * @param name the method, such as {@code get}
   * @param kind the kind that it concerns, or null if that is not just one
   */
  Operation start(String name, @Nullable String kind, Instant startedAt);

  /** Carries the caller's context over to the thread on which an asynchronous call runs. */
  default Runnable propagate(Runnable task) {
    return task;
  }

  /**
   * Notes how far a change feed is behind. Its workers call this every 30 seconds, or less often
   * under a large backlog.
   *
   * @param backlog the keys whose changes are not delivered yet
   * @param lag how long the oldest of them has waited
   */
  default void feed(String name, long backlog, Duration lag) {}

  /** One running operation. */
  interface Operation {
    /** Runs the operation's work, so that spans that start inside become its children. */
    default <T extends @Nullable Object> T around(Supplier<T> work) {
      return work.get();
    }

    /** Called once, on any thread. The message of {@code failure} may name keys. */
    void end(Usage usage, @Nullable Throwable failure);
  }
}
