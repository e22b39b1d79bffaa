package dev.kindred.dynamodb;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.Backoff;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The write protocol. New rows and chunks are staged first, under tokens that no other attempt has;
 * then one conditional request stores the items that list them; then what those replaced is
 * removed. Staged items are taken back only when the request certainly failed.
 */
final class Committer {
  private final Table table;
  private final EntityReader reader;
  private final KindRegistry registry;
  private final Drafter drafter;
  private final CommitPoint commitPoint;
  private final BiFunction<Catalog, Call, Cleanup> cleanups;

  Committer(
      Table table,
      EntityReader reader,
      KindRegistry registry,
      Drafter drafter,
      CommitPoint commitPoint,
      BiFunction<Catalog, Call, Cleanup> cleanups) {
    this.table = table;
    this.reader = reader;
    this.registry = registry;
    this.drafter = drafter;
    this.commitPoint = commitPoint;
    this.cleanups = cleanups;
  }

  Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    if (mutations.stream().anyMatch(Committer::expectsForeignVersion)) {
      return Outcome.conflict();
    }
    return orFailure(
        () -> {
          Outcome checked =
              mutations.stream().noneMatch(Mutation::writes) ? check(mutations, call) : null;
          if (checked != null) {
            return checked;
          }
          registry.admit(mutations, catalog, call);
          return commit(mutations, drafter.priors(mutations, true, catalog, call), catalog, call);
        });
  }

  /** Commits over items that the caller has read. */
  Outcome commit(List<Mutation> mutations, Map<Key, Item> priors, Catalog catalog, Call call) {
    try (Cleanup cleanup = cleanup(catalog, call)) {
      return orFailure(
          () ->
              complete(
                  drafter.draft(mutations, priors, catalog, call), false, cleanup, catalog, call));
    }
  }

  Cleanup cleanup(Catalog catalog, Call call) {
    return cleanups.apply(catalog, call);
  }

  static boolean expectsForeignVersion(Mutation mutation) {
    Version expected = mutation.expected();
    return expected != null
        && !expected.isAbsent()
        && !(Access.MODEL.hint(expected) instanceof Item)
        && !Nonces.isVersion(expected.token());
  }

  /** Tests versions with reads, which cost less than conditions. Null if that cannot be done. */
  private @Nullable Outcome check(List<Mutation> checks, Call call) {
    List<Key> keys = checks.stream().map(Mutation::key).toList();
    List<Item> items =
        keys.size() > 1
            ? reader.atOneInstant(keys, call)
            : List.copyOf(reader.items(keys, call).values());
    if (items == null) {
      return null;
    }
    return IntStream.range(0, keys.size())
            .allMatch(i -> checks.get(i).allows(items.get(i).version()))
        ? Outcome.applied()
        : Outcome.conflict();
  }

  /** Stores the rows and chunks of drafts, or takes them back and throws. */
  void stage(List<Draft> drafts, Cleanup cleanup, Call call) {
    List<Item> staged =
        drafts.stream()
            .flatMap(
                draft -> Stream.concat(draft.staged().stream(), draft.carried().bared().stream()))
            .toList();
    try {
      if (!staged.isEmpty()) {
        table.putAll(staged, call);
      }
    } catch (StoreException e) {
      cleanup.abandon(drafts);
      throw e;
    }
  }

  /**
   * Takes the drafts of one commit to their outcome. A condition that fails although the expected
   * version holds, as after a sweep, leads to fresh drafts over the item that was found.
   */
  Outcome complete(List<Draft> first, boolean staged, Cleanup cleanup, Catalog catalog, Call call) {
    List<Mutation> mutations = first.stream().map(Draft::mutation).toList();
    Backoff backoff = new Backoff(call, Duration.ofMillis(2));
    List<Draft> drafts = first;
    for (int attempt = 0; drafts.stream().noneMatch(Draft::isConflict); attempt++) {
      if (attempt > 0 || !staged) {
        stage(drafts, cleanup, call);
      }
      CommitPoint.Result result = send(drafts, call);
      Outcome.Status status = result.outcome().status();
      if (status == Outcome.Status.APPLIED) {
        drafts.forEach(
            draft ->
                cleanup.replaced(
                    draft, result.items().getOrDefault(draft.mutation().key(), Item.NONE)));
      } else if (status != Outcome.Status.UNKNOWN) {
        cleanup.abandon(drafts);
      }
      if (status != Outcome.Status.CONFLICT) {
        return result.outcome();
      }
      Map<Key, Item> priors = new HashMap<>(result.items());
      for (Draft draft : drafts) {
        Item found = result.items().get(draft.mutation().key());
        if (found != null && !draft.mutation().allows(found.version())) {
          return Outcome.conflict();
        } else if (found == null && draft.prior() != null) {
          priors.put(draft.mutation().key(), draft.prior());
        }
      }
      if (attempt > 1) {
        backoff.pauseAfter(null);
      }
      drafts = drafter.draft(mutations, priors, catalog, call);
    }
    return Outcome.conflict();
  }

  /** Waits out throttling here if giving up would throw away staged items. */
  private CommitPoint.Result send(List<Draft> drafts, Call call) {
    boolean invested = drafts.stream().anyMatch(draft -> !draft.staged().isEmpty());
    Backoff backoff = new Backoff(call);
    while (true) {
      CommitPoint.Result result = commitPoint.send(drafts, call);
      if (!invested
          || result.outcome().status() != Outcome.Status.NOT_APPLIED
          || !backoff.pause()) {
        return result;
      }
      call.countRetry();
    }
  }

  /** Runs steps that throw only while nothing has been applied. */
  static Outcome orFailure(Supplier<Outcome> steps) {
    try {
      return steps.get();
    } catch (StoreException e) {
      return Outcome.unwritten(e);
    }
  }
}
