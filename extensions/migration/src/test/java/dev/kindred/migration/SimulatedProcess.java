package dev.kindred.migration;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.UnavailableException;
import dev.kindred.Version;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;

/** One life of a process: its links to the two stores, on which anything may go wrong. */
final class SimulatedProcess {
  /** A part of the protocol to take out, to show that the simulation notices. */
  enum Sabotage {
    NONE,
    NO_GATE_ON_WRITES,
    NO_GATE_ON_COPIES,
    NO_STAMP,
    UNCONDITIONAL_PROMOTION,
    NO_FEATURES
  }

  /** Unwinds the threads of a process that has died. */
  static final class Crash extends Error {
    private static final long serialVersionUID = 1;

    Crash() {
      super("crashed", null, false, false);
    }
  }

  private final Scheduler scheduler;
  private final Random random;
  private final Referee referee;
  private final Sabotage sabotage;
  private final Stores stores;
  private boolean dead;

  SimulatedProcess(
      Scheduler scheduler,
      Referee referee,
      Map<Side, Backend> backends,
      Sabotage sabotage,
      boolean application) {
    this.scheduler = scheduler;
    this.random = scheduler.random();
    this.referee = referee;
    this.sabotage = sabotage;
    this.stores =
        new Stores(
            new Link(backends.get(Side.SOURCE), Side.SOURCE, application),
            new Link(backends.get(Side.TARGET), Side.TARGET, application),
            scheduler);
  }

  Stores stores() {
    return stores;
  }

  /** One side as a process without the adapter opens it. */
  Backend plain(Side side) {
    return sabotage == Sabotage.NO_FEATURES ? TwoStores.foreign(stores.on(side)) : stores.on(side);
  }

  boolean isDead() {
    return dead;
  }

  /** The way to a store or back: mostly quick, at times stalled, and now and then fatal. */
  private void travel(int stallsInThousand) {
    int dice = random.nextInt(1000);
    scheduler.pass(
        dice < stallsInThousand
            ? 20 + random.nextInt(300)
            : dice < 350 ? 1 + random.nextInt(3) : 0);
    dead |= random.nextInt(400) == 0 || referee.violation() != null;
    if (dead) {
      throw new Crash();
    }
  }

  private static boolean is(String kind, Mutation mutation) {
    return mutation.key().kind().startsWith(Records.PREFIX + kind);
  }

  private List<Mutation> sabotaged(List<Mutation> mutations, boolean copy) {
    List<Mutation> left = new ArrayList<>();
    for (Mutation mutation : mutations) {
      boolean check = !mutation.writes();
      boolean unconditional =
          switch (sabotage) {
            case NONE, NO_FEATURES -> false;
            case NO_GATE_ON_WRITES -> is("Gate", mutation) && check && !copy;
            case NO_GATE_ON_COPIES -> is("Gate", mutation) && check && copy;
            case NO_STAMP -> is("Stamp", mutation);
            case UNCONDITIONAL_PROMOTION ->
                Tap.settingGate(Gate.Role.PRIMARY).test(mutation)
                    && !Version.ABSENT.equals(mutation.expected());
          };
      if (!unconditional || !check) {
        left.add(unconditional ? mutation.expecting(null) : mutation);
      }
    }
    return left;
  }

  private final class Link extends ForwardingBackend {
    private final Side side;
    private final boolean application;

    Link(Backend store, Side side, boolean application) {
      super(store);
      this.side = side;
      this.application = application;
    }

    private <T> T read(Supplier<T> request) {
      travel(4);
      // A retried read would slow the coordinator's range runner, by the real clock.
      if (application && random.nextInt(1000) == 0) {
        throw new UnavailableException("The read was lost", null);
      }
      T answer = request.get();
      travel(4);
      return answer;
    }

    @Override
    public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
      // A lookup is no snapshot.
      Map<Key, Versioned<Entity>> found = new HashMap<>();
      for (List<Key> part :
          Parts.of(keys, random.nextInt(5) == 0 ? 1 + keys.size() / 2 : keys.size())) {
        found.putAll(read(() -> super.lookup(part, consistency, call)).found());
      }
      return Lookup.of(found);
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      return read(() -> super.scan(scan, call));
    }

    @Override
    public Set<KindName> kinds(Call call) {
      return read(() -> super.kinds(call));
    }

    @Override
    public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
      return Collections.nCopies(mutations.size(), commit(mutations, catalog, call));
    }

    @Override
    public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
      Supplier<Outcome> request = request(mutations, catalog, call);
      // Changes of a gate are few, and the races around them matter most.
      travel(is("Gate", mutations.get(0)) && !application ? 300 : 30);
      if (mutations.size() > 1 && is("Gate", mutations.get(0)) && random.nextInt(3) > 0) {
        // As a busy DynamoDB table would, so that gates change copy by copy.
        return Outcome.notApplied(null);
      }
      int dice = random.nextInt(100);
      if (dice < 2) {
        scheduler.later(
            random.nextInt(400),
            () -> {
              Outcome unused = request.get();
            });
      }
      Outcome outcome =
          dice < 3 ? Outcome.unknown(null) : dice < 4 ? Outcome.notApplied(null) : request.get();
      travel(4);
      return dice == 4 || dice == 5 ? Outcome.unknown(null) : outcome;
    }

    /**
     * A commit may land at any time, but for an ungated one of the data: that keeps its deadline.
     */
    private Supplier<Outcome> request(List<Mutation> mutations, Catalog catalog, Call call) {
      boolean gated = mutations.stream().anyMatch(mutation -> is("Gate", mutation));
      boolean copy = mutations.stream().anyMatch(mutation -> is("Stamp", mutation));
      boolean data = mutations.stream().anyMatch(mutation -> !SystemKeys.isSystem(mutation.key()));
      long ticksLeft = call.remaining().plus(Scheduler.TICK.dividedBy(2)).dividedBy(Scheduler.TICK);
      long deadline = scheduler.nanoTime() + ticksLeft * Scheduler.TICK.toNanos();
      return () -> {
        if (!gated && application && data && scheduler.nanoTime() > deadline) {
          return Outcome.notApplied(null);
        }
        Outcome outcome =
            super.commit(sabotaged(mutations, copy), catalog, Call.within(Scheduler.TICK));
        if (outcome.status() == Outcome.Status.APPLIED) {
          referee.landed(side, mutations, application && !copy);
        }
        return outcome;
      };
    }

    @Override
    public void close() {}
  }
}
