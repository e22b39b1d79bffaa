package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.support.Workers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.dynamodb.model.WriteRequest;

/**
 * Writes a batch key by key. Writes that need no condition and replace nothing that needs cleanup
 * share one request; the others share the staging of their rows, and then go side by side.
 */
final class BatchWriter {
  private final Table table;
  private final KindRegistry registry;
  private final Drafter drafter;
  private final Committer committer;
  private final CommitPoint commitPoint;
  private final LargeKinds largeKinds;
  private final Workers workers;

  BatchWriter(
      Table table,
      KindRegistry registry,
      Drafter drafter,
      Committer committer,
      CommitPoint commitPoint,
      LargeKinds largeKinds,
      Workers workers) {
    this.table = table;
    this.registry = registry;
    this.drafter = drafter;
    this.committer = committer;
    this.commitPoint = commitPoint;
    this.largeKinds = largeKinds;
    this.workers = workers;
  }

  List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    if (mutations.size() == 1) {
      return List.of(committer.commit(mutations, catalog, call));
    }
    try (Cleanup cleanup = committer.cleanup(catalog, call)) {
      return write(mutations, cleanup, catalog, call);
    }
  }

  private List<Outcome> write(
      List<Mutation> mutations, Cleanup cleanup, Catalog catalog, Call call) {
    Map<Key, Outcome> outcomes = new ConcurrentHashMap<>();
    List<Draft> plain = new ArrayList<>();
    List<Draft> conditional = new ArrayList<>();
    try {
      registry.admit(mutations, catalog, call);
      Map<Key, Item> priors = drafter.priors(mutations, false, catalog, call);
      for (Mutation mutation : mutations) {
        Draft draft =
            Committer.expectsForeignVersion(mutation)
                ? null
                : drafter.draft(List.of(mutation), priors, catalog, call).get(0);
        if (draft == null || draft.isConflict()) {
          outcomes.put(mutation.key(), Outcome.conflict());
        } else {
          (isPlain(draft, catalog, call) ? plain : conditional).add(draft);
        }
      }
      committer.stage(conditional, cleanup, call);
    } catch (StoreException e) {
      return Collections.nCopies(mutations.size(), Outcome.unwritten(e));
    }
    List<Runnable> requests = new ArrayList<>();
    for (Draft draft : conditional) {
      requests.add(
          () ->
              outcomes.put(
                  draft.mutation().key(),
                  Committer.orFailure(
                      () -> committer.complete(List.of(draft), true, cleanup, catalog, call))));
    }
    if (!plain.isEmpty()) {
      requests.add(() -> writePlain(plain, call, outcomes));
    }
    workers.in(call).forEach(requests, Runnable::run);
    return mutations.stream()
        .map(mutation -> requireNonNull(outcomes.get(mutation.key())))
        .toList();
  }

  private boolean isPlain(Draft draft, Catalog catalog, Call call) {
    Key key = draft.mutation().key();
    return draft.mutation().expected() == null
        && draft.staged().isEmpty()
        && !Drafter.hasStrongIndex(key, catalog)
        && !largeKinds.contains(key.kind(), call);
  }

  private void writePlain(List<Draft> drafts, Call call, Map<Key, Outcome> outcomes) {
    List<WriteRequest> writes =
        drafts.stream()
            .map(
                draft ->
                    draft.removesItem() ? Table.delete(draft.address()) : Table.put(draft.item()))
            .toList();
    Function<Draft, Outcome> outcome = send(drafts, writes, call);
    drafts.forEach(draft -> outcomes.put(draft.mutation().key(), outcome.apply(draft)));
  }

  private Function<Draft, Outcome> send(List<Draft> drafts, List<WriteRequest> writes, Call call) {
    try {
      Set<Item> unprocessed =
          table.sender().once(call, table.batchWrite(writes, call)).stream()
              .map(write -> Table.itemOf(write).address())
              .collect(Collectors.toSet());
      return draft ->
          !unprocessed.isEmpty() && unprocessed.contains(draft.address())
              ? Outcome.notApplied(null)
              : Outcome.applied();
    } catch (StoreException e) {
      return draft -> Outcome.unwritten(e);
    } catch (SdkException e) {
      Outcome failure = Failures.outcome(e, table.name());
      Set<Key> landed =
          failure.status() == Outcome.Status.UNKNOWN
              ? commitPoint.landed(drafts, e, true, call)
              : Set.of();
      return draft -> landed.contains(draft.mutation().key()) ? Outcome.applied() : failure;
    }
  }
}
