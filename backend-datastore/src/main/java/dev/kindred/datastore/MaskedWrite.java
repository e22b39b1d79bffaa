package dev.kindred.datastore;

import com.google.datastore.v1.CommitRequest;
import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Patch;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.EntityCheck;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Applies a patch in one request, as an update that names the properties to replace. */
final class MaskedWrite {
  /** Names that a mask can hold as they are. */
  private static final Pattern PLAIN_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");

  private MaskedWrite() {}

  static Outcome apply(Patch patch, Rpc rpc, Headroom headroom, Catalog catalog, Call call) {
    Entity values = patch.values().withKey(patch.key());
    List<String> names = Stream.concat(values.names().stream(), patch.removals().stream()).toList();
    Set<String> notes;
    try {
      notes =
          suits(patch, values, names) && rpc.server(call).honoursMasks()
              ? headroom.notesForPatch(values, catalog, call).orElse(null)
              : null;
    } catch (RpcFailure failure) {
      return failure.beforeCommit();
    }
    if (notes == null) {
      return Outcome.declined();
    }
    CommitRequest.Builder request = CommitRequest.newBuilder();
    request
        .addMutationsBuilder()
        .setUpdate(new EntityEncoder(rpc.database()).entity(values))
        .getPropertyMaskBuilder()
        .addAllPaths(names);
    headroom.addTo(request, notes);
    try {
      rpc.commit(request, call);
      headroom.stored(notes);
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
      return !SystemKeys.isSystem(patch.key())
          && patch.additions().size() == 0
          && patch.conditions().size() == 0
          && !names.isEmpty()
          && names.stream().allMatch(PLAIN_NAME.asMatchPredicate())
          && EntityCheck.measure(values) <= Headroom.PATCH_BYTES;
    } catch (InvalidInputException e) {
      return false;
    }
  }
}
