package dev.kindred.migration;

import dev.kindred.migration.Gate.Role;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.List;

/**
 * The two gates of a group in one epoch, with no change half made.
 *
 * @param primary PRIMARY, FROZEN or SOLO
 * @param mirror MIRROR, or RETIRED beside SOLO
 */
record Gates(Gate primary, Gate mirror) {
  /** Reads both gates. A change that was decided, but made on one side only, is completed first. */
  static Gates read(Stores stores, Group group, Call call) {
    for (Backoff backoff = new Backoff(call, Duration.ofMillis(1));
        ;
        stores.environment().backOff(backoff, null)) {
      Gate source = Gate.read(stores, group, Side.SOURCE, call);
      Gate target = Gate.read(stores, group, Side.TARGET, call);
      for (Gates gates : List.of(new Gates(source, target), new Gates(target, source))) {
        if (gates.agree()) {
          return gates;
        }
        gates.complete(stores, call);
      }
    }
  }

  private boolean agree() {
    return isFinal()
        ? mirror.role() == Role.RETIRED
        : (primary.role() == Role.PRIMARY || isFrozen()) && mirror.is(Role.MIRROR, primary.epoch());
  }

  private void complete(Stores stores, Call call) {
    long next = primary.epoch() + 1;
    if (isFinal()) {
      mirror.change(stores, Role.RETIRED, primary.epoch(), call);
    } else if (isFrozen() && mirror.is(Role.MIRROR, next)) {
      primary.change(stores, Role.PRIMARY, next, call);
    } else if (isFrozen() && mirror.is(Role.PRIMARY, next)) {
      primary.change(stores, Role.MIRROR, next, call);
    }
  }

  /**
   * Ends a freeze. This and the promotion both change the mirror's gate from the same state, so
   * only one of them happens; the gates returned tell which.
   */
  Gates abort(Stores stores, Call call) {
    mirror.change(stores, Role.MIRROR, mirror.epoch() + 1, call);
    return read(stores, group(), call);
  }

  Group group() {
    return primary.group();
  }

  boolean isFrozen() {
    return primary.role() == Role.FROZEN;
  }

  /** Whether the move was finished or cancelled. */
  boolean isFinal() {
    return primary.role() == Role.SOLO;
  }

  /** Throws unless the mirror has been one ever since these gates were read. */
  void confirm(Stores stores, Call call) {
    if (!mirror.isUnchanged(stores, call)) {
      throw new Moved(group());
    }
  }

  /** Work that began in one epoch met the next. */
  static final class Moved extends MigrationException {
    private static final long serialVersionUID = 1;

    Moved(Group group) {
      super(
          "Another coordinator changed the phase of group "
              + group.name()
              + " meanwhile. Check the status, and run the step again if it is still needed.");
    }
  }
}
