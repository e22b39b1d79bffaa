package dev.kindred.migration;

import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where this process last saw the primary of some kinds, and for how long reads may rely on that.
 */
final class Route {
  private final @Nullable Gate gate;
  private final @Nullable Gates frozen;
  private final Plan plan;
  private final long leaseNanos;
  private final long commitNanos;
  private volatile long checkedAt;

  private Route(
      @Nullable Gate gate,
      @Nullable Gates frozen,
      Plan plan,
      Duration lease,
      Duration commitTimeout,
      long checkedAt) {
    this.gate = gate;
    this.frozen = frozen;
    this.plan = plan;
    this.leaseNanos = lease.toNanos();
    this.commitNanos = commitTimeout.toNanos();
    this.checkedAt = checkedAt;
  }

  /** To the source, for kinds that the plan leaves there. It is leased like the catalog. */
  static Route unmoved(Plan plan, Catalog catalog, long readAt) {
    return new Route(null, null, plan, catalog.lease(), catalog.commitTimeout(), readAt);
  }

  /** To the side of a gate that is PRIMARY or SOLO. */
  static Route through(Gate gate, long readAt) {
    return new Route(
        gate, null, new Plan(List.of()), gate.group().readLease(), Duration.ZERO, readAt);
  }

  /** To a frozen primary, which can be read for as long as the mirror is not promoted. */
  static Route frozen(Gates gates, long readAt) {
    return new Route(
        gates.primary(), gates, new Plan(List.of()), Duration.ZERO, Duration.ZERO, readAt);
  }

  Side side() {
    return gate == null ? Side.SOURCE : gate.side();
  }

  /** Tells the routes of different groups apart. */
  String id() {
    return gate == null ? "" : gate.group().id();
  }

  /** The gate that commits must check, or null if nothing is mirrored. */
  @Nullable Gate gate() {
    return gate == null || gate.role() == Gate.Role.SOLO ? null : gate;
  }

  /** The gates, if writes must wait. */
  @Nullable Gates frozenGates() {
    return frozen;
  }

  /** The plan of an unmoved route. */
  Plan plan() {
    return plan;
  }

  boolean isUnmoved() {
    return gate == null;
  }

  boolean isFinal() {
    return gate != null && gate.role() == Gate.Role.SOLO;
  }

  boolean isCancelled() {
    return isFinal() && side() == Side.SOURCE;
  }

  long age(long now) {
    return now - checkedAt;
  }

  boolean isLeased(Environment environment) {
    return isFinal()
        || (age(environment.nanoTime()) < leaseNanos && !environment.jumpedSince(checkedAt));
  }

  void renew(long readAt) {
    checkedAt = readAt;
  }

  /** The call, cut short so that a commit without a gate ends while a start still waits for it. */
  Call bound(Call call, long now) {
    return leaseNanos == 0 || gate != null
        ? call
        : call.endingBy(System.nanoTime() + leaseNanos + commitNanos - age(now));
  }
}
