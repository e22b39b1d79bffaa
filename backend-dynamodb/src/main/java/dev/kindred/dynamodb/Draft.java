package dev.kindred.dynamodb;

import static java.util.Objects.requireNonNull;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createB;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createN;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createS;
import static software.amazon.awssdk.services.dynamodb.model.AttributeValue.createSs;

import dev.kindred.Entity;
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
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/**
 * One attempt at one mutation: the item to store, the rows and chunks that must be there before it,
 * and the condition under which they are sure to be.
 *
 * @param prior the key's item as it was last seen, always before anything was staged; null if it
 *     was not read, and is then taken to have no barrier
 * @param item what the key holds afterwards; for a check, and a delete that leaves nothing, {@link
 *     Item#NONE}
 * @param staged the new rows and chunks
 * @param carried what else it does to the rows of carrying indexes
 */
record Draft(
    Mutation mutation,
    Item address,
    @Nullable Item prior,
    Item item,
    List<Item> staged,
    Carrier.Changes carried) {

  private Draft(
      Mutation mutation, Item address, @Nullable Item prior, Item item, List<Item> staged) {
    this(mutation, address, prior, item, staged, Carrier.Changes.NONE);
  }

  /** Drafts a mutation under a fresh version, with its entity in chunks or in the item itself. */
  static Draft of(
      Mutation mutation,
      Item address,
      @Nullable Item prior,
      Catalog catalog,
      String nonce,
      boolean chunked) {
    Key key = mutation.key();
    Entity entity = mutation.stores();
    AttributeValue barrier = prior == null ? null : prior.attributes().get(Item.BARRIER);
    if (entity == null) {
      boolean tombstone = barrier != null && mutation instanceof Mutation.Delete;
      return new Draft(
          mutation,
          address,
          prior,
          tombstone ? address.with(Item.BARRIER, requireNonNull(barrier)) : Item.NONE,
          List.of());
    }
    Map<String, AttributeValue> attributes =
        chunked ? new HashMap<>() : PropertyCodec.encode(entity);
    String replaced = replacedVersion(mutation, prior);
    String version = replaced == null ? nonce : Nonces.replacing(replaced, nonce);
    attributes.putAll(address.attributes());
    attributes.put(Item.VERSION, createS(version));
    if (SortKeys.isLong(address.require(Item.SORT).s())) {
      attributes.put(Item.KEY, createS(key.toString()));
    }
    if (barrier != null) {
      attributes.put(Item.BARRIER, barrier);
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
      return new Draft(mutation, address, prior, new Item(attributes), List.of());
    }
    Draft draft = new Draft(mutation, address, prior, new Item(attributes), new ArrayList<>());
    AttributeValue owner = createS(key.toString());
    if (strong) {
      draft.addRows(catalog, Nonces.token(version), owner);
    }
    if (chunked) {
      draft.addChunks(EntityCodec.encode(entity), owner);
    }
    return draft;
  }

  /** The live version over which alone the mutation is applied, if there is one. */
  private static @Nullable String replacedVersion(Mutation mutation, @Nullable Item prior) {
    Version version = prior == null ? mutation.expected() : prior.version();
    return version == null || version.isAbsent() || !Nonces.isVersion(version.token())
        ? null
        : version.token();
  }

  private void addRows(Catalog catalog, String token, AttributeValue owner) {
    Map<String, Listing> kept = prior == null ? Map.of() : Listing.allOf(prior);
    List<String> listed = new ArrayList<>();
    for (IndexEntry entry : mutation.entries()) {
      if (!entry.index().isEventual()) {
        RowKey row = RowKey.of(entry, mutation.key());
        String hash = row.entry();
        // Until it is ready, a listing may be left from a dropped index of the same id.
        Listing old = catalog.isReady(entry.index()) ? kept.get(hash) : null;
        if (old == null) {
          staged.add(row.row(token, owner, entry.position()));
        }
        listed.add(new Listing(hash, old == null ? token : old.token(), entry.sole()).text());
      }
    }
    item.attributes().put(Item.ROWS, createSs(listed));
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

  /** This draft with changes to carrying rows. Those that its transaction stores are not staged. */
  Draft carrying(Carrier.Changes changes) {
    Set<Item> inCommit = changes.puts().stream().map(Item::address).collect(Collectors.toSet());
    return new Draft(
        mutation,
        address,
        prior,
        item,
        staged.stream().filter(each -> !inCommit.contains(each.address())).toList(),
        changes);
  }

  /** The item that this replaces, as far as that is known. */
  Item replaced() {
    return prior == null ? Item.NONE : prior;
  }

  boolean isCheck() {
    return !mutation.writes();
  }

  /** Whether applying this removes the key's item. */
  boolean removesItem() {
    return !isCheck() && item.attributes().isEmpty();
  }

  /**
   * Whether it is a put that can be sent again while in doubt: it applies only over a state that
   * never comes back. An absent key is no such state, as another writer may delete what the first
   * request stored.
   */
  boolean isRepeatable() {
    return item.isLive() && (replacedVersion(mutation, prior) != null || item.has(Item.CHUNKED));
  }

  /** Whether the key's item proves that this has been applied: it is this one, or came after it. */
  boolean isShownBy(Item stored) {
    String own = item.text(Item.VERSION);
    return own != null
        && (stored.shows(own)
            || Listing.allOf(stored).values().stream()
                .anyMatch(listing -> listing.token().equals(Nonces.token(own))));
  }

  /**
   * Given an item that fails the condition and does not {@linkplain #isShownBy show} this, whether
   * it proves that this has not been applied and never will be.
   */
  boolean isRuledOutBy(Item stored) {
    String replaced = replacedVersion(mutation, prior);
    return replaced != null && stored.shows(replaced);
  }

  /**
   * Whether it takes a transaction even alone. A delete leaves nothing that says who made it, so
   * one that may have to report a conflict needs a transaction's token.
   */
  boolean needsTransaction() {
    return carried.actions() > 0 || (!item.isLive() && replacedVersion(mutation, null) != null);
  }

  /** Whether what was read of the key already rules the mutation out. */
  boolean isConflict() {
    return prior != null && !mutation.allows(prior.version());
  }

  /**
   * What must hold of the stored item. A sweep raises the barrier before it removes a row or chunk,
   * so an unchanged barrier proves that all that was staged is still there.
   */
  Expression condition(boolean inTransaction) {
    Expression condition = new Expression();
    Version version = prior == null ? mutation.expected() : prior.version();
    if (version != null) {
      condition.is(Item.VERSION, version.isAbsent() ? null : createS(version.token()));
    }
    if (isCheck()) {
      return condition;
    } else if (version == null && item.isLive() && !inTransaction) {
      // A second delivery must not undo a write that was made over the first.
      condition.lacks(Item.VERSION, Nonces.token(item.require(Item.VERSION).s()));
    }
    if (prior == null && inTransaction) {
      // A transaction does not return what it replaced, so that must need no cleanup.
      condition.isAbsent(Item.ROWS).isAbsent(Item.CHUNKED);
    }
    if (prior != null && !prior.isLive() && item.has(Item.CHUNKED)) {
      // A batch write can remove a barrier along with the item; it cannot bring back this nonce.
      condition.is(Item.RESERVATION, prior.require(Item.RESERVATION));
    }
    return condition.is(Item.BARRIER, prior == null ? null : prior.attributes().get(Item.BARRIER));
  }
}
