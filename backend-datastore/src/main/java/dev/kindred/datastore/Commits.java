package dev.kindred.datastore;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.MutationResult;
import com.google.datastore.v1.TransactionOptions;
import com.google.protobuf.ByteString;
import dev.kindred.LimitExceededException;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Backoff;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies mutations atomically. */
final class Commits {
  /** Datastore's limit on a request. */
  private static final long REQUEST_BYTES = 10L << 20;

  /** How often a native transaction is begun before the Store is told that it was aborted. */
  private static final int TRIES = 3;

  private final Rpc rpc;
  private final Shapes shapes;
  private final Headroom headroom;
  private final Catalog catalog;
  private final Call call;

  /** For the commits of one call. */
  Commits(Rpc rpc, Shapes shapes, Headroom headroom, Catalog catalog, Call call) {
    this.rpc = rpc;
    this.shapes = shapes;
    this.headroom = headroom;
    this.catalog = catalog;
    this.call = call;
  }

  Outcome commit(List<Mutation> mutations) {
    if (mutations.stream().anyMatch(Commits::expectsForeignVersion)) {
      return Outcome.conflict();
    }
    List<Mutation> checks = new ArrayList<>();
    List<NativeWrite> writes = new ArrayList<>();
    for (Mutation mutation : mutations) {
      Outcome refused = refusal(mutation);
      if (refused != null) {
        return refused;
      } else if (onlyChecks(mutation)) {
        checks.add(mutation);
      } else {
        writes.add(encode(mutation));
      }
    }
    if (checks.isEmpty()) {
      return send(writes);
    }
    TransactionOptions.Builder mode = Rpc.READ_WRITE.toBuilder();
    Backoff backoff = new Backoff(call);
    for (int tries = 1; ; tries++) {
      Outcome outcome = checkAndSend(checks, writes, mode);
      if (tries == TRIES || !RpcFailure.wasAborted(outcome) || !backoff.pause()) {
        return outcome;
      }
      call.countRetry();
    }
  }

  /** The outcome of a mutation that is too large to send; null for any other. */
  @Nullable Outcome refusal(Mutation mutation) {
    LimitExceededException error = SizeLimits.refusal(mutation, catalog);
    return error == null ? null : Outcome.refused(error);
  }

  NativeWrite encode(Mutation mutation) {
    return NativeWrite.of(mutation, catalog, rpc.database());
  }

  /** Whether one request can both test and apply the mutation. */
  static boolean isPlainWrite(Mutation mutation) {
    return !onlyChecks(mutation) && !expectsForeignVersion(mutation);
  }

  /** Commits {@linkplain #isPlainWrite plain writes} in one request. */
  Outcome send(List<NativeWrite> writes) {
    return send(writes, null);
  }

  /**
   * Leaves its transaction in {@code mode}, so that the next try keeps its place in the queue for
   * locks.
   */
  private Outcome checkAndSend(
      List<Mutation> checked, List<NativeWrite> writes, TransactionOptions.Builder mode) {
    try (Checks checks = new Checks(rpc, call)) {
      if (!writes.isEmpty()) {
        checks.begin(mode.build());
      } else if (checked.size() > 1) {
        checks.begin(Rpc.READ_ONLY);
      }
      if (!checks.stale(checked).isEmpty()) {
        return Outcome.conflict();
      }
      ByteString transaction = checks.transaction();
      Outcome outcome = send(writes, transaction);
      if (!writes.isEmpty() && outcome.status() == Outcome.Status.APPLIED) {
        checks.committed();
      } else if (transaction != null) {
        mode.getReadWriteBuilder().setPreviousTransaction(transaction);
      }
      return outcome;
    } catch (RpcFailure failure) {
      return failure.beforeCommit();
    }
  }

  private Outcome send(List<NativeWrite> writes, @Nullable ByteString transaction) {
    if (writes.isEmpty()) {
      return Outcome.applied();
    } else if (NativeWrite.bytes(writes) > REQUEST_BYTES) {
      return Outcome.refused(
          new LimitExceededException(
              "The commit of "
                  + writes.get(0).mutation().key()
                  + " takes more than Datastore's 10 MiB once encoded. Write fewer values at once, or store long lists as bytes."));
    }
    CommitRequest.Builder request = CommitRequest.newBuilder();
    Set<Shapes.Shape> unrecorded = new HashSet<>();
    Set<String> notes = new HashSet<>();
    try {
      for (NativeWrite write : writes) {
        if (write.mutation() instanceof Mutation.Put put) {
          Server server = rpc.server(call);
          server.beforeWriting(rpc, put.key().namespace(), call);
          if (server.honoursMasks()) {
            headroom.addNoteFor(put, notes);
          }
          shapes.addUnrecorded(put.entity(), catalog, unrecorded);
        }
        request.addMutations(write.message());
      }
    } catch (RpcFailure failure) {
      return failure.beforeCommit();
    }
    if (transaction != null) {
      request.setTransaction(transaction);
    }
    headroom.addTo(request, notes);
    try {
      List<MutationResult> results = shapes.commit(request, unrecorded, catalog, call);
      headroom.stored(notes);
      return outcome(results.subList(0, writes.size()));
    } catch (RpcFailure failure) {
      return writes.stream().anyMatch(write -> write.explains(failure))
          ? Outcome.conflict()
          : failure.ofCommit();
    }
  }

  private static Outcome outcome(List<MutationResult> results) {
    if (results.stream().noneMatch(MutationResult::getConflictDetected)) {
      return Outcome.applied();
    }
    return results.stream().allMatch(MutationResult::getConflictDetected)
        ? Outcome.conflict()
        : Outcome.unknown(
            new StoreException(
                "The server skipped a stale mutation instead of failing the commit"));
  }

  /**
   * Whether the mutation must be tested by a read. An insert followed by a delete would test
   * absence without one, but beside another write in its entity group the emulator can keep the
   * insert.
   */
  private static boolean onlyChecks(Mutation mutation) {
    return !mutation.writes()
        || (mutation instanceof Mutation.Delete && Version.ABSENT.equals(mutation.expected()));
  }

  private static boolean expectsForeignVersion(Mutation mutation) {
    return mutation.expected() != null && Stored.number(mutation.expected()) < 0;
  }
}
