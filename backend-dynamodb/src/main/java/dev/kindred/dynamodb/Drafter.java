package dev.kindred.dynamodb;

import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createBool;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;

import dev.kindred.Key;
import dev.kindred.LimitExceededException;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Access;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Drafts a commit: reads what it must know first, and decides which entities go into chunks. */
final class Drafter {
  /** DynamoDB's limit of 400 KB, less room for a barrier and for its own accounting. */
  static final int ITEM_BYTES = 400_000;

  /** DynamoDB's limit of 4 MB, less room for the keys and conditions of a hundred actions. */
  private static final int TRANSACTION_BYTES = 3_700_000;

  private static final int TRANSACTION_ACTIONS = 100;

  /** With more rows than this, a read that tells which of them can stay is worth its round trip. */
  private static final int FEW_ROWS = 12;

  private final Table table;
  private final Shards shards;
  private final EntityReader reader;
  private final HomeRegion home;
  private final LargeKinds largeKinds;
  private final Carrier carrier;
  private final Supplier<String> nonces;

  Drafter(
      Table table,
      Shards shards,
      EntityReader reader,
      HomeRegion home,
      LargeKinds largeKinds,
      Carrier carrier,
      Supplier<String> nonces) {
    this.table = table;
    this.shards = shards;
    this.reader = reader;
    this.home = home;
    this.largeKinds = largeKinds;
    this.carrier = carrier;
    this.nonces = nonces;
  }

  static boolean hasStrongIndex(Key key, Catalog catalog) {
    return catalog.indexes(KindName.of(key)).stream().anyMatch(index -> !index.isEventual());
  }

  /**
   * The items that come with the expected versions, and those that must be read or are worth it.
   */
  Map<Key, Item> priors(List<Mutation> mutations, boolean atomic, Catalog catalog, Call call) {
    Map<Key, Item> priors = new HashMap<>();
    List<Key> unread = new ArrayList<>();
    for (Mutation mutation : mutations) {
      Version expected = mutation.expected();
      if (expected != null && Access.MODEL.hint(expected) instanceof Item item) {
        priors.put(mutation.key(), item);
      } else if (mutation.writes()
          && !Version.ABSENT.equals(expected)
          && hasStrongIndex(mutation.key(), catalog)
          && ((atomic && mutations.size() > 1)
              || mutation.entries().size() > FEW_ROWS
              || !Carrier.indexes(mutation.key(), catalog).isEmpty())) {
        unread.add(mutation.key());
      }
    }
    if (!unread.isEmpty()) {
      priors.putAll(reader.items(unread, call));
    }
    return priors;
  }

  /** Drafts the mutations of one commit, so that each item and their sum fit DynamoDB's limits. */
  List<Draft> draft(List<Mutation> mutations, Map<Key, Item> priors, Catalog catalog, Call call) {
    List<Draft> drafts = new ArrayList<>(mutations.size());
    for (Mutation mutation : mutations) {
      Item prior = priors.get(mutation.key());
      Draft draft = mutation.bytes() > ITEM_BYTES ? null : inline(mutation, prior, catalog);
      draft =
          draft != null && Capacity.size(draft.item()) <= ITEM_BYTES
              ? draft
              : chunked(mutation, prior, catalog, call);
      if (draft.item().isLive() && mutation.key().equals(SystemKeys.CATALOG)) {
        home.stamp(draft.item());
      }
      drafts.add(draft);
    }
    while (drafts.size() > 1 && bytes(drafts) > TRANSACTION_BYTES) {
      Draft largest =
          drafts.stream()
              .filter(draft -> draft.item().isLive() && !draft.item().has(Item.CHUNKED))
              .max(Comparator.comparingLong(draft -> Capacity.size(draft.item())))
              .orElseThrow(
                  () ->
                      new LimitExceededException(
                          "The keys and index entries of the transaction exceed DynamoDB's 4 MB. Write fewer entities at once."));
      drafts.replaceAll(
          draft ->
              draft.mutation().key().equals(largest.mutation().key())
                  ? chunked(draft.mutation(), draft.prior(), catalog, call)
                  : draft);
    }
    return carrier.plan(
        drafts, TRANSACTION_ACTIONS - drafts.size(), TRANSACTION_BYTES - bytes(drafts), catalog);
  }

  private static long bytes(List<Draft> drafts) {
    return drafts.stream().mapToLong(draft -> Capacity.size(draft.item())).sum();
  }

  private Draft inline(Mutation mutation, @Nullable Item prior, Catalog catalog) {
    Draft draft =
        Draft.of(mutation, shards.address(mutation.key()), prior, catalog, nonces.get(), false);
    if (Patcher.isNearLimit(draft.item())) {
      draft.item().attributes().put(Item.NEAR_LIMIT, createBool(true));
    }
    return draft;
  }

  /** Chunks are staged only over a state that cannot recur: a version, or else a reservation. */
  private Draft chunked(Mutation mutation, @Nullable Item prior, Catalog catalog, Call call) {
    largeKinds.add(mutation.key().kind(), call);
    Item address = shards.address(mutation.key());
    Item anchor =
        prior != null && prior.isLive()
            ? prior
            : table.update(
                address,
                update -> update.setIfAbsent(Item.RESERVATION, createS(nonces.get())),
                call);
    return Draft.of(mutation, address, anchor, catalog, nonces.get(), true);
  }
}
