package dev.kindred.testing;

import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the requests that meet a {@link Fault}. It takes effect on {@link #once}, {@link #times}
 * or {@link #always}. Thread-safe.
 */
public final class FaultRule {
  private final Predicate<Request> selector;
  private final Consumer<FaultRule> register;
  private @Nullable Fault fault;
  private int toSkip;
  private int limit;
  private int hits;

  FaultRule(Predicate<Request> selector, Consumer<FaultRule> register) {
    this.selector = selector;
    this.register = register;
  }

  /** Leaves the first {@code count} matching requests alone. */
  public synchronized FaultRule skip(int count) {
    toSkip = requireCount(count);
    return this;
  }

  /** Applies the fault to the next matching request. */
  public FaultRule once(Fault fault) {
    return times(1, fault);
  }

  /** Applies the fault to every matching request until {@link FaultProxy#clearFaults}. */
  public FaultRule always(Fault fault) {
    return times(Integer.MAX_VALUE, fault);
  }

  /** Applies the fault to the next {@code count} matching requests. */
  public synchronized FaultRule times(int count, Fault fault) {
    if (this.fault != null) {
      throw new IllegalStateException("This rule has its fault; call on(...) for another rule");
    }
    this.limit = requireCount(count);
    this.fault = fault;
    register.accept(this);
    return this;
  }

  /** Returns how many requests have met the fault, so a test can tell that it happened. */
  public synchronized int hits() {
    return hits;
  }

  synchronized @Nullable Fault take(Request request) {
    if (hits == limit || !selector.test(request)) {
      return null;
    }
    if (toSkip > 0) {
      toSkip--;
      return null;
    }
    hits++;
    return fault;
  }

  private static int requireCount(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("A count cannot be negative: " + count);
    }
    return count;
  }
}
