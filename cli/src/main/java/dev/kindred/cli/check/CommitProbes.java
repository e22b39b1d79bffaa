package dev.kindred.cli.check;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.support.Parallel;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Sandbox;
import dev.kindred.spi.support.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Whether commits are atomic and serializable, alone and against each other. */
final class CommitProbes {
  private static final String UNSAFE =
      "Transactions and unique indexes can lose or duplicate data here. Do not trust this server with them.";

  private static final int ROUNDS = 10;

  /** A server that locks may take seconds to end each deadlock. */
  private static final Duration DEADLOCKING = Duration.ofSeconds(2);

  private CommitProbes() {}

  static List<Probe> all() {
    return List.of(
        Probe.of(
            "mode",
            "The database's mode allows a transaction over "
                + Limits.TRANSACTION_KEYS
                + " unrelated keys",
            "Transactions, unique indexes and moves can be refused. The backend's page names the modes to avoid.",
            CommitProbes::mode),
        Probe.of(
            "atomic",
            "A commit is applied whole, and only if all that it read is unchanged",
            UNSAFE,
            CommitProbes::atomic),
        Probe.of(
            "isolation",
            "Of two commits that each change what the other read, only one is applied",
            UNSAFE,
            CommitProbes::isolation),
        Probe.of(
            "batch",
            "A batch write that meets a transaction is not lost",
            "Write with transactions, and not with putAll, to keys that transactions use.",
            CommitProbes::batch),
        Probe.question(
            "shared-reads",
            "Whether transactions that only read the same entity turn each other away",
            CommitProbes::sharedReads),
        Probe.of(
            "patch",
            "A patch that the server applies leaves the other properties alone",
            "Store.patch would lose data. Change entities in transactions instead.",
            CommitProbes::patch));
  }

  private static Finding mode(Sandbox box) {
    List<Mutation> puts =
        IntStream.range(0, Limits.TRANSACTION_KEYS)
            .mapToObj(n -> put(box, box.key("mode" + n), n))
            .toList();
    return Finding.heldIf(box.commit(puts), "A commit without conditions met a conflict.");
  }

  private static Finding atomic(Sandbox box) {
    Key read = box.key("read");
    Key written = box.key("written");
    box.put(entity(read, 1));
    Version stale = box.version(read);
    box.put(entity(read, 2));
    for (Mutation wrong :
        List.of(
            Mutation.check(read, stale),
            Mutation.check(read, Version.ABSENT),
            put(box, read, 3).expecting(stale),
            put(box, read, 3).expecting(Version.ABSENT),
            Mutation.delete(read).expecting(stale))) {
      if (box.commit(List.of(put(box, written, 1), wrong)) || box.get(written) != null) {
        return Finding.failed("A commit wrote although an entity had changed.");
      }
    }
    return Finding.heldIf(
        box.commit(List.of(put(box, written, 1), Mutation.check(read, box.version(read))))
            && box.get(written) != null,
        "A commit was not applied although nothing had changed.");
  }

  private static Finding isolation(Sandbox box) {
    Key a = box.key("a");
    Key b = box.key("b");
    box.putAll(List.of(entity(a, 0), entity(b, 0)));
    Call racing = Call.within(DEADLOCKING);
    for (int round = 1; round == 1 || (round <= ROUNDS && !racing.expired()); round++) {
      List<Mutation> first = List.of(Mutation.check(a, box.version(a)), put(box, b, round));
      List<Mutation> second = List.of(Mutation.check(b, box.version(b)), put(box, a, round));
      if (race(box, () -> box.commit(first), () -> box.commit(second)) == 2) {
        return Finding.failed("Both were applied.");
      }
    }
    return Finding.HELD;
  }

  /** Whichever comes first, the batch's value stays: a later transaction finds its version gone. */
  private static Finding batch(Sandbox box) {
    Key key = box.key("batch");
    for (int round = 1; round <= ROUNDS; round++) {
      Entity last = entity(key, round);
      List<Mutation> commit =
          List.of(put(box, key, -1).expecting(box.version(key)), put(box, box.key("beside"), 0));
      race(
          box,
          () -> box.commit(commit),
          () -> {
            box.putAll(List.of(last, entity(box.key("batched"), 0)));
            return true;
          });
      if (!last.equals(box.get(key))) {
        return Finding.failed("A transaction overwrote a batch write that it had not read.");
      }
    }
    return Finding.HELD;
  }

  private static Finding sharedReads(Sandbox box) {
    Key shared = box.key("shared");
    box.put(entity(shared, 0));
    Mutation check = Mutation.check(shared, box.version(shared));
    int turnedAway = 0;
    long fastest = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      List<Mutation> first = List.of(check, put(box, box.key("first"), round));
      List<Mutation> second = List.of(check, put(box, box.key("second"), round));
      long start = System.nanoTime();
      turnedAway +=
          race(
              box,
              () -> !box.send(first).appliedOrThrow(),
              () -> !box.send(second).appliedOrThrow());
      fastest = Math.min(fastest, System.nanoTime() - start);
    }
    return Finding.learned(
        turnedAway == 0
            ? Text.format("None of %d was turned away.", 2 * ROUNDS)
            : Text.format(
                "%d of %d were turned away, and the fastest pair took %.0f ms. Kindred retries them, so they take turns. Read what all transactions need outside them.",
                turnedAway, 2 * ROUNDS, fastest / 1e6));
  }

  private static Finding patch(Sandbox box) {
    Entity before = Entity.builder(box.key("patch")).set("kept", 1).set("removed", 2).build();
    Patch patch = Patch.of(before.key()).set("added", 3).remove("removed");
    box.put(before);
    if (!box.backend().traits().patches() || !box.commit(List.of(new Mutation.Update(patch)))) {
      return Finding.learned(
          "Kindred leaves no patch to this server: it reads, changes and writes.");
    }
    return Finding.heldIf(
        patch.applyTo(before).equals(Optional.ofNullable(box.get(before.key()))),
        "The entity was not as the patch should have left it.");
  }

  /** Runs two steps at once, and counts those that gave true. */
  private static int race(Sandbox box, BooleanSupplier one, BooleanSupplier other) {
    return Collections.frequency(
        new Parallel(box.call().helpers().orElseThrow())
            .map(List.of(one, other), BooleanSupplier::getAsBoolean),
        true);
  }

  private static Mutation put(Sandbox box, Key key, long value) {
    return box.catalog().put(entity(key, value));
  }

  private static Entity entity(Key key, long value) {
    return Entity.builder(key).setUnindexed("value", value).build();
  }
}
