package dev.kindred.datastore;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.MutationResult;
import com.google.protobuf.ByteString;
import dev.kindred.LimitExceededException;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies mutations atomically. */
final class Commits {
  /** Datastore's limit on a request. */
  private static final long REQUEST_BYTES = 10L << 20;

  private final Rpc rpc;
  private final Server server;
  private final Kinds kinds;

  Commits(Rpc rpc, Server server, Kinds kinds) {
    this.rpc = rpc;
    this.server = server;
    this.kinds = kinds;
  }

  Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (mutations.stream().anyMatch(Commits::expectsForeignVersion)) {
      return Outcome.conflict();
    }
    List<Mutation> checks = new ArrayList<>();
    List<NativeWrite> writes = new ArrayList<>();
    for (Mutation mutation : mutations) {
      if (onlyChecks(mutation)) {
        checks.add(mutation);
      } else {
        writes.add(NativeWrite.of(mutation, catalog, rpc.database()));
      }
    }
    try {
      return checks.isEmpty() ? send(writes, null, call) : checkAndSend(checks, writes, call);
    } catch (RpcFailure failure) {
      return failure.beforeCommit();
    }
  }

  /** Whether one request can both test and apply the mutation. */
  static boolean isPlainWrite(Mutation mutation) {
    return !onlyChecks(mutation) && !expectsForeignVersion(mutation);
  }

  /** Commits {@linkplain #isPlainWrite plain writes} in one request. */
  Outcome send(List<NativeWrite> writes, Call call) {
    return send(writes, null, call);
  }

  private Outcome checkAndSend(List<Mutation> checked, List<NativeWrite> writes, Call call)
      throws RpcFailure {
    try (Checks checks = new Checks(rpc, call)) {
      if (!writes.isEmpty()) {
        checks.begin(Rpc.READ_WRITE, server);
      } else if (checked.size() > 1) {
        checks.begin(Rpc.READ_ONLY, server);
      }
      if (!checks.stale(checked).isEmpty()) {
        return Outcome.conflict();
      }
      Outcome outcome = send(writes, checks.transaction(), call);
      if (!writes.isEmpty() && outcome.status() == Outcome.Status.APPLIED) {
        checks.committed();
      }
      return outcome;
    }
  }

  private Outcome send(List<NativeWrite> writes, @Nullable ByteString transaction, Call call) {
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
    try {
      for (NativeWrite write : writes) {
        kinds.beforeWriting(write.mutation(), call);
        request.addMutations(write.message());
      }
    } catch (RpcFailure failure) {
      return failure.beforeCommit();
    }
    if (transaction == null) {
      request.setSingleUseTransaction(Rpc.READ_WRITE);
    } else {
      request.setTransaction(transaction);
    }
    try {
      return outcome(rpc.commit(request, call).getMutationResultsList());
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
