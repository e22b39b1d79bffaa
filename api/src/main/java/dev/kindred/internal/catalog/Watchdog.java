package dev.kindred.internal.catalog;

import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.internal.core.Scope;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends a call that has no deadline once the store stops answering. While the call runs, the catalog
 * is read again and again under the ordinary timeout; if that runs out, the call's thread is
 * interrupted.
 */
final class Watchdog {
  private final Scope scope;
  private final Thread caller = Thread.currentThread();

  // Guarded by this.
  private @Nullable Future<?> next;
  private @Nullable UnavailableException outage;
  private boolean ended;

  Watchdog(Scope scope) {
    this.scope = scope;
  }

  <T> T run(Supplier<T> work) {
    schedule();
    try {
      return work.get();
    } catch (RuntimeException e) {
      UnavailableException cause = end();
      throw cause == null ? e : cause;
    } finally {
      end();
    }
  }

  private synchronized void schedule() {
    if (!ended) {
      next =
          scope
              .threads()
              .schedule(
                  scope.options().timeout().dividedBy(4),
                  () -> scope.threads().background(this::probe));
    }
  }

  private void probe() {
    try {
      scope.lease().read(scope.call());
    } catch (UnavailableException e) {
      stop(e);
      return;
    } catch (StoreException ignored) {
      // The server has answered, if only that the table is not there yet.
    }
    schedule();
  }

  private synchronized void stop(UnavailableException cause) {
    if (!ended) {
      outage = cause;
      caller.interrupt();
    }
  }

  private synchronized @Nullable UnavailableException end() {
    if (!ended && outage != null) {
      Thread.interrupted();
    }
    if (next != null) {
      next.cancel(false);
    }
    ended = true;
    return outage;
  }
}
