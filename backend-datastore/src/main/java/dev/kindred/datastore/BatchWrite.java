package dev.kindred.datastore;

import static java.util.Objects.requireNonNull;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.Call;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * One batch, whose keys succeed or fail each on its own. Its commits are still transactional: after
 * an error, one that is not may have been applied in part, and no key of it could safely be sent
 * again. Not thread-safe.
 */
final class BatchWrite {
  /** Leaves room for index entries, which count against a transaction, and suits the emulators. */
  private static final long REQUEST_BYTES = 4_000_000;

  private final Rpc rpc;
  private final Commits commits;
  private final Call call;
  private final Map<Key, Outcome> outcomes = new HashMap<>();
  private boolean halvedForContention;

  BatchWrite(Rpc rpc, Commits commits, Call call) {
    this.rpc = rpc;
    this.commits = commits;
    this.call = call;
  }

  /** The outcome of each mutation, in order. */
  List<Outcome> run(List<Mutation> mutations) {
    List<NativeWrite> batch = new ArrayList<>(mutations.size());
    for (Mutation mutation : mutations) {
      Outcome refused = commits.refusal(mutation);
      if (refused != null) {
        outcomes.put(mutation.key(), refused);
      } else if (Commits.isPlainWrite(mutation)) {
        batch.add(commits.encode(mutation));
      } else {
        outcomes.put(mutation.key(), commits.commit(List.of(mutation)));
      }
    }
    write(batch);
    return mutations.stream().map(each -> requireNonNull(outcomes.get(each.key()))).toList();
  }

  /** Sends a batch whole, and takes it apart if one key may have failed it for the others. */
  private void write(List<NativeWrite> batch) {
    if (batch.size() > 1 && NativeWrite.bytes(batch) > REQUEST_BYTES) {
      writeHalves(batch);
      return;
    }
    Outcome outcome = commits.send(batch);
    if (batch.size() > 1 && outcome.status() == Outcome.Status.CONFLICT) {
      writeWithoutStale(batch);
    } else if (batch.size() > 1 && outcome.cause() instanceof InvalidInputException) {
      writeHalves(batch);
    } else if (batch.size() > 1 && !halvedForContention && RpcFailure.wasAborted(outcome)) {
      // The Store sends the aborted half again after a pause, which narrows it further.
      halvedForContention = true;
      writeHalves(batch);
    } else {
      report(batch, outcome);
    }
  }

  private void writeHalves(List<NativeWrite> batch) {
    write(batch.subList(0, batch.size() / 2));
    write(batch.subList(batch.size() / 2, batch.size()));
  }

  private void writeWithoutStale(List<NativeWrite> batch) {
    List<Mutation> conditional =
        batch.stream().filter(NativeWrite::isConditional).map(NativeWrite::mutation).toList();
    try (Checks checks = new Checks(rpc, call)) {
      checks.stale(conditional).forEach(stale -> outcomes.put(stale.key(), Outcome.conflict()));
    } catch (RpcFailure failure) {
      report(batch, failure.beforeCommit());
      return;
    }
    List<NativeWrite> rest =
        batch.stream().filter(write -> !outcomes.containsKey(write.mutation().key())).toList();
    if (rest.size() == batch.size()) {
      writeHalves(batch);
    } else {
      write(rest);
    }
  }

  private void report(List<NativeWrite> batch, Outcome outcome) {
    batch.forEach(write -> outcomes.put(write.mutation().key(), outcome));
  }
}
