package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.spi.Call;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.ScanResult;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** One group, as a step of the coordinator sees it. */
record Move(Coordinator coordinator, Plan plan, Group group) {
  private static final int MARKERS_COUNTED = 10_000;

  Stores stores() {
    return coordinator.stores();
  }

  Call call() {
    return coordinator.call();
  }

  Gates gates() {
    return Gates.read(stores(), group, call());
  }

  /** The gates, for a step that needs a mirror. */
  Gates mirroredGates(String step) {
    Gates gates = gates();
    if (gates.isFinal()) {
      throw group.refuse(
          step,
          gates.primary().side() == Side.TARGET ? "its move is finished" : "it is being cancelled");
    }
    return gates;
  }

  /** The progress, for a step that copies. */
  Progress started(String step) {
    Progress progress = progress();
    if (!progress.is(Progress.Flag.STARTED)) {
      throw group.refuse(
          step,
          "its start has not completed, so some process may still write to the source alone. Run start again.");
    }
    return progress;
  }

  Progress progress() {
    return Progress.read(stores(), group, call());
  }

  Progress update(UnaryOperator<Progress> change) {
    return Progress.update(stores(), group, change, call());
  }

  Copier copier(Gates gates) {
    return new Copier(stores(), coordinator.catalogs(), gates, coordinator::call);
  }

  Walk walk(String step, String run) {
    return new Walk(coordinator, group, step, run);
  }

  /** Hands over the group's entities on one side, all of them, whatever an earlier run did. */
  void readAll(String step, Side side, Consumer<List<Entity>> page) {
    try (Walk walk = walk(step, stores().environment().newId())) {
      walk.over(side, this, page);
      walk.finish();
    }
  }

  GroupStatus status() {
    Gates gates = gates();
    Progress progress = progress();
    long pending = 0;
    Instant now = Instant.now();
    Instant oldest = now;
    byte[] after = null;
    for (boolean more = !gates.isFinal(); more; more = after != null && pending < MARKERS_COUNTED) {
      ScanResult page =
          stores()
              .scan(
                  gates.primary().side(),
                  Range.ofKeys(group.markers()).scan().batch(after, 500),
                  call());
      for (Row row : page.rows()) {
        Instant writtenAt = Marker.read(row.entity()).writtenAt();
        oldest = writtenAt.isBefore(oldest) ? writtenAt : oldest;
        pending++;
      }
      after = page.resumeAfter();
    }
    return new GroupStatus(
        group.members(),
        phase(gates, progress),
        progress.count(Progress.Count.COPIED),
        Math.min(pending, MARKERS_COUNTED),
        Duration.between(oldest, now),
        progress.verification(),
        progress.count(Progress.Count.SHADOW_READS),
        progress.entangled(),
        progress
            .verifiedAt()
            .map(at -> at.isAfter(now) ? Duration.ZERO : Duration.between(at, now)));
  }

  private static Phase phase(Gates gates, Progress progress) {
    if (gates.isFrozen()) {
      return Phase.FROZEN;
    } else if (gates.primary().side() == Side.TARGET) {
      return !gates.isFinal()
          ? Phase.CUT_OVER
          : progress.is(Progress.Flag.PURGED) ? Phase.PURGED : Phase.FINISHED;
    } else if (gates.isFinal()) {
      return Phase.CANCELLING;
    } else if (progress.is(Progress.Flag.BACKFILLED)) {
      return progress.is(Progress.Flag.VERIFIED) ? Phase.VERIFIED : Phase.BACKFILLED;
    }
    return progress.is(Progress.Flag.STARTED) ? Phase.DUAL_WRITE : Phase.STARTING;
  }
}
