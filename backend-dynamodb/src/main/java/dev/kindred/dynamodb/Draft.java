package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createB;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.EntityCodec;
import dev.kindred.spi.IndexEntry;
import dev.kindred.spi.Mutation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * One attempt at one mutation: the item to store, the rows and chunks that must be there before it,
 * and the condition under which they are sure to be. A draft is never sent again after a request
 * that may have applied it.
 *
 * @param prior the key's item as it was last seen, always before anything was staged; null if it
 *     was not read, and is then taken to have no fence
 * @param item what the key holds afterwards; for a check, and a delete that leaves nothing, {@link
 *     Item#NONE}
 * @param staged the new rows and chunks
 */
record Draft(Mutation mutation, @Nullable Item prior, Item item, List<Item> staged) {

  /** Drafts a mutation under a fresh version, with its entity in chunks or in the item itself. */
  static Draft of(
      Mutation mutation, @Nullable Item prior, Catalog catalog, String version, boolean chunked) {
    Key key = mutation.key();
    Entity entity = mutation.stores();
    AttributeValue fence = prior == null ? null : prior.attributes().get(Item.FENCE);
    if (entity == null) {
      boolean tombstone = fence != null && mutation instanceof Mutation.Delete;
      return new Draft(
          mutation,
          prior,
          tombstone ? Addresses.entity(key).with(Item.FENCE, requireNonNull(fence)) : Item.NONE,
          List.of());
    }
    Map<String, AttributeValue> attributes =
        chunked ? new HashMap<>() : PropertyCodec.encode(entity);
    String path = SortKeys.ofKey(key);
    attributes.put(Item.PARTITION, createS(Addresses.entityPartition(key)));
    attributes.put(Item.SORT, createS(SortKeys.fit(path)));
    attributes.put(Item.VERSION, createS(version));
    if (SortKeys.isLong(path)) {
      attributes.put(Item.KEY, createS(key.toString()));
    }
    if (fence != null) {
      attributes.put(Item.FENCE, fence);
    }
    boolean strong = false;
    for (IndexEntry entry : mutation.entries()) {
      if (entry.index().isEventual()) {
        Gsi.of(entry.index(), catalog).place(entry, key, attributes);
      } else {
        strong = true;
      }
    }
    if (!strong && !chunked) {
      return new Draft(mutation, prior, new Item(attributes), List.of());
    }
    Draft draft = new Draft(mutation, prior, new Item(attributes), new ArrayList<>());
    AttributeValue owner = createS(key.toString());
    if (strong) {
      draft.addRows(catalog, Nonces.rowToken(version), owner);
    }
    if (chunked) {
      draft.addChunks(EntityCodec.encode(entity), owner);
    }
    return draft;
  }

  private void addRows(Catalog catalog, String token, AttributeValue owner) {
    Map<String, Listing> kept = prior == null ? Map.of() : Listing.allOf(prior);
    List<String> listed = new ArrayList<>();
    for (IndexEntry entry : mutation.entries()) {
      if (!entry.index().isEventual()) {
        RowKey row = RowKey.of(entry, mutation.key());
        String hash = row.entry();
        Listing old = isReady(entry.index(), catalog) ? kept.get(hash) : null;
        if (old == null) {
          staged.add(row.row(token, owner, entry.position()));
        }
        listed.add(new Listing(hash, old == null ? token : old.token(), entry.sole()).text());
      }
    }
    item.attributes().put(Item.ROWS, createSs(listed));
  }

  /** Until then, a listing may be left from an index of the same id whose rows were dropped. */
  private static boolean isReady(Index index, Catalog catalog) {
    return catalog.entry(index).filter(entry -> entry.state() == Catalog.State.READY).isPresent();
  }

  private void addChunks(byte[] bytes, AttributeValue owner) {
    item.attributes().put(Item.CHUNKED, createN(Integer.toString(bytes.length)));
    int from = 0;
    for (Item address : Addresses.chunks(item)) {
      int to = Math.min(from + Addresses.CHUNK_BYTES, bytes.length);
      staged.add(
          address
              .with(Item.KEY, owner)
              .with(
                  Item.DATA,
                  createB(SdkBytes.fromByteArrayUnsafe(Arrays.copyOfRange(bytes, from, to)))));
      from = to;
    }
  }

  boolean isCheck() {
    return !mutation.writes();
  }

  /** Whether applying this removes the key's item. */
  boolean removesItem() {
    return !isCheck() && item.attributes().isEmpty();
  }

  Item address() {
    return Addresses.entity(mutation.key());
  }

  /** Whether what was read of the key already rules the mutation out. */
  boolean isConflict() {
    return prior != null && !mutation.allows(prior.version());
  }

  /**
   * What must hold of the stored item. A sweep raises the fence before it removes a row or chunk,
   * so an unchanged fence proves that all that was staged is still there.
   */
  Expression condition(boolean inTransaction) {
    Expression condition = new Expression();
    Version version = prior == null ? mutation.expected() : prior.version();
    if (version != null) {
      condition.is(Item.VERSION, version.isAbsent() ? null : createS(version.token()));
    }
    if (isCheck()) {
      return condition;
    }
    if (prior == null && inTransaction) {
      // A transaction does not return what it replaced, so that must need no cleanup.
      condition.isAbsent(Item.ROWS).isAbsent(Item.CHUNKED);
    }
    if (prior != null && !prior.isLive() && item.has(Item.CHUNKED)) {
      // A batch write can remove a fence along with the item; it cannot bring back this nonce.
      condition.is(Item.RESERVATION, prior.require(Item.RESERVATION));
    }
    return condition.is(Item.FENCE, prior == null ? null : prior.attributes().get(Item.FENCE));
  }
}
