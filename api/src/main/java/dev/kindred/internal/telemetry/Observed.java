package dev.kindred.internal.telemetry;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Telemetry;
import dev.kindred.Usage;
import dev.kindred.Write;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.support.Access;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs the verbs of a store under its telemetry, if it has any. A verb's subject is the key,
 * entity, query or batch that it concerns.
 */
public final class Observed {
  private Observed() {}

  /** One operation under way, with the meter of its own cost. */
  private record Running(Telemetry.Operation operation, Scope caller, Usage usage) {
    /** Null if the store has no telemetry. */
    static @Nullable Running start(Scope scope, String name, @Nullable Object subject) {
      Telemetry telemetry = scope.options().telemetry().orElse(null);
      return telemetry == null
          ? null
          : new Running(telemetry.start(name, kindOf(subject), Instant.now()), scope, new Usage());
    }

    Scope view() {
      return caller.metered(usage);
    }

    void end(@Nullable Throwable failure) {
      Usage callers = caller.usage();
      if (callers != null) {
        add(callers, usage, 1);
      }
      operation.end(usage, failure);
    }
  }

  /** Runs a blocking verb. */
  public static <T extends @Nullable Object> T call(
      Scope scope, String name, @Nullable Object subject, Function<Scope, T> verb) {
    Running running = Running.start(scope, name, subject);
    if (running == null) {
      return verb.apply(scope);
    }
    Throwable failure = null;
    try {
      return running.operation.around(() -> verb.apply(running.view()));
    } catch (RuntimeException | Error e) {
      failure = e;
      throw e;
    } finally {
      running.end(failure);
    }
  }

  /** Starts a verb that ends with its future. */
  public static <T> CompletableFuture<T> future(
      Scope scope, String name, Object subject, Function<Scope, CompletableFuture<T>> verb) {
    Running running = Running.start(scope, name, subject);
    if (running == null) {
      return verb.apply(scope);
    }
    try {
      return verb.apply(running.view()).whenComplete((value, failure) -> running.end(failure));
    } catch (RuntimeException e) {
      running.end(e);
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Starts a verb that ends with {@code end}, and returns the view for its work. */
  public static Scope until(CompletableFuture<?> end, Scope scope, String name) {
    Running running = Running.start(scope, name, null);
    if (running == null) {
      return scope;
    }
    var unused = end.whenComplete((value, failure) -> running.end(failure));
    return running.view();
  }

  /**
   * Opens a lazy stream. Since it may be abandoned at any point, each step that costs something or
   * fails is an operation of its own.
   */
  public static <T> Stream<T> stream(Scope scope, Query query, Function<Scope, Stream<T>> verb) {
    Telemetry telemetry = scope.options().telemetry().orElse(null);
    return telemetry == null
        ? verb.apply(scope)
        : StreamSupport.stream(new Steps<>(telemetry, scope, query.kind(), verb), false);
  }

  private static final class Steps<T> extends Spliterators.AbstractSpliterator<T> {
    private final Telemetry telemetry;
    private final Scope scope;
    private final String kind;
    private final Usage unreported = new Usage();
    private final Spliterator<T> source;
    private final List<T> next = new ArrayList<>(1);

    Steps(Telemetry telemetry, Scope scope, String kind, Function<Scope, Stream<T>> verb) {
      super(Long.MAX_VALUE, ORDERED | NONNULL);
      this.telemetry = telemetry;
      this.scope = scope;
      this.kind = kind;
      this.source = step(() -> verb.apply(scope.metered(unreported)).spliterator());
    }

    @Override
    public boolean tryAdvance(Consumer<? super T> action) {
      boolean found = step(() -> source.tryAdvance(next::add));
      if (found) {
        action.accept(next.remove(0));
      }
      return found;
    }

    private <R> R step(Supplier<R> work) {
      Instant start = Instant.now();
      RuntimeException failure = null;
      try {
        return work.get();
      } catch (RuntimeException e) {
        failure = e;
        throw e;
      } finally {
        if (failure != null || unreported.requests() > 0 || unreported.reads() > 0) {
          Usage usage = new Usage();
          add(usage, unreported, 1);
          add(unreported, usage, -1);
          new Running(telemetry.start("stream", kind, start), scope, usage).end(failure);
        }
      }
    }
  }

  private static void add(Usage total, Usage usage, int sign) {
    Access.MODEL.count(
        total,
        sign * usage.requests(),
        sign * usage.reads(),
        sign * usage.writes(),
        sign * usage.retries());
  }

  private static @Nullable String kindOf(@Nullable Object subject) {
    if (subject instanceof Key key) {
      return key.kind();
    } else if (subject instanceof Entity entity) {
      return entity.hasKey() ? entity.key().kind() : null;
    } else if (subject instanceof Write write) {
      return write.key().kind();
    } else if (subject instanceof Query query) {
      return query.kind();
    } else if (subject instanceof Collection<?> batch) {
      List<@Nullable String> kinds =
          batch.stream().map(Observed::kindOf).distinct().limit(2).toList();
      return kinds.size() == 1 ? kinds.get(0) : null;
    }
    return null;
  }
}
