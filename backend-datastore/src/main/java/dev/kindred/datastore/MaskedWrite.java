package dev.kindred.datastore;

import com.google.datastore.v1.CommitRequest;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Limits;
import dev.kindred.Patch;
import dev.kindred.spi.Call;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.EntityCheck;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies a patch in one request, as an update that names the properties to replace. */
final class MaskedWrite {
  /**
   * The entity is not read, so a patch can take it past Kindred's limit by this much: the longest
   * indexable value, with its key and name. Datastore's own limit is 48 KB higher. Larger values
   * are left to the Store, which reads the entity and checks.
   */
  private static final int LARGEST_VALUES = Limits.INDEXABLE_BYTES + 500;

  /** Names that a mask can hold as they are. */
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private MaskedWrite() {}

  static Outcome apply(Patch patch, Rpc rpc, Call call) {
    Entity values = patch.values().withKey(patch.key());
    List<String> names = Stream.concat(values.names().stream(), patch.removals().stream()).toList();
    try {
      if (!suits(patch, values, names) || !rpc.server(call).honoursMasks()) {
        return Outcome.declined();
      }
    } catch (RpcFailure failure) {
      return failure.beforeCommit();
    }
    CommitRequest.Builder request =
        CommitRequest.newBuilder().setSingleUseTransaction(Rpc.READ_WRITE);
    request
        .addMutationsBuilder()
        .setUpdate(new EntityEncoder(rpc.database()).entity(values))
        .getPropertyMaskBuilder()
        .addAllPaths(names);
    try {
      rpc.commit(request, call);
      return Outcome.applied();
    } catch (RpcFailure failure) {
      // An absent entity and an absent database have one code. The Store's read tells them apart.
      return failure.isPrecondition() || failure.isInvalid()
          ? Outcome.declined()
          : failure.ofCommit();
    }
  }

  /**
   * A transform would overwrite a non-number and hide an overflow, and a write has no conditions on
   * values.
   */
  private static boolean suits(Patch patch, Entity values, List<String> names) {
    try {
      return patch.additions().size() == 0
          && patch.conditions().size() == 0
          && !names.isEmpty()
          && names.stream().allMatch(PLAIN_NAME.asMatchPredicate())
          && EntityCheck.measure(values) <= LARGEST_VALUES;
    } catch (InvalidInputException e) {
      return false;
    }
  }
}
