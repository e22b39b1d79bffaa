package dev.kindred.datastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.datastore.v1.CommitRequest;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Limits;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.Sandbox;
import dev.kindred.spi.support.SystemRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Knows which patches cannot take an entity past Kindred's limit, so that they need not read it.
 *
 * <p>That holds while a kind has had no entity of over half the limit, and such patches set only a
 * few names in it, each to a small value. One record has a note for each kind that has had a large
 * entity, and for each name. A note is a property, which joins the commit that first needs it and
 * is never removed. The record is read with the catalog, and trusted as long. Thread-safe.
 */
final class Headroom {
  /** The most that a patch may set: the longest indexable value, with its key and name. */
  static final int PATCH_BYTES = Limits.INDEXABLE_BYTES + 500;

  static final int LARGE_BYTES = Limits.ENTITY_BYTES / 2;

  /** The names of one kind. Processes that add some at the same time have room for 250. */
  private static final int NAMES = 100;

  /** No name is added past so many notes, which keeps the record small. */
  private static final int NOTES = 2_000;

  private static final Key RECORD = SystemKeys.of("Local.KindredHeadroom", "notes");
  private static final long FORMAT = 1;

  private final Rpc rpc;
  private final Set<String> notes = ConcurrentHashMap.newKeySet();

  /** The {@link System#nanoTime()} at which the record was last asked for; null before that. */
  private volatile @Nullable Long readAt;

  Headroom(Rpc rpc) {
    this.rpc = rpc;
  }

  /** Whether a lookup of these keys should bring the record too. */
  static boolean isReadWith(List<Key> keys) {
    return keys.contains(SystemKeys.CATALOG) && !keys.contains(RECORD);
  }

  /** Reads the record in one request with other keys, and returns what became of those. */
  Lookup readBeside(List<Key> keys, Call call) throws RpcFailure {
    long now = Leases.start();
    Lookup all = rpc.entities(Stream.concat(keys.stream(), Stream.of(RECORD)).toList(), call);
    Map<Key, Versioned<Entity>> found = new HashMap<>(all.found());
    List<Key> unread = new ArrayList<>(all.deferred());
    Versioned<Entity> stored = found.remove(RECORD);
    if (stored != null) {
      notes.addAll(SystemRecords.readable(stored.value(), FORMAT).names());
    }
    if (!unread.remove(RECORD)) {
      readAt = now;
    }
    return new Lookup(found, unread);
  }

  /** The notes to add with a patch that sets these values; nothing if it must read the entity. */
  Optional<Set<String>> notesForPatch(Entity values, Catalog catalog, Call call) throws RpcFailure {
    if (values.size() == 0 || isOwn(values.key())) {
      return Optional.of(Set.of());
    } else if (catalog.era() != Catalog.Era.CURRENT) {
      return Optional.empty(); // The first release keeps no notes.
    } else if (!isFresh(catalog)) {
      readBeside(List.of(), call);
    }
    String kind = note(values.key().kind());
    Set<String> added =
        values.names().stream()
            .map(name -> kind + note(name))
            .filter(note -> !notes.contains(note))
            .collect(Collectors.toSet());
    boolean hasRoom = isFresh(catalog) && !notes.contains(kind) && hasRoomFor(added, kind);
    return hasRoom ? Optional.of(added) : Optional.empty();
  }

  private boolean hasRoomFor(Set<String> added, String kind) {
    return added.isEmpty()
        || (notes.size() + added.size() <= NOTES
            && notes.stream().filter(note -> note.startsWith(kind)).count() + added.size()
                <= NAMES);
  }

  private boolean isFresh(Catalog catalog) {
    Long then = readAt;
    return then != null && Leases.holds(then, catalog.lease().toNanos());
  }

  /** Collects the note that a put must add, if there is one. */
  void addNoteFor(Mutation.Put put, Set<String> into) {
    if (put.bytes() > LARGE_BYTES && !isOwn(put.key()) && !notes.contains(note(put.key().kind()))) {
      into.add(note(put.key().kind()));
    }
  }

  /** Notes, in a commit of its own, that a kind may hold large entities. Safe to repeat. */
  void noteLarge(KindName kind, Call call) {
    Set<String> added = Set.of(note(kind.kind()));
    if (!notes.containsAll(added)
        && RpcFailure.retrying(call, () -> rpc.server(call)).honoursMasks()) {
      CommitRequest.Builder request = CommitRequest.newBuilder();
      addTo(request, added);
      RpcFailure.retrying(call, () -> rpc.commit(request, call));
      stored(added);
    }
  }

  /** Has a commit add the notes, and leave the others in the record alone. */
  void addTo(CommitRequest.Builder request, Set<String> added) {
    if (!added.isEmpty()) {
      Entity.Builder record = SystemRecords.builder(RECORD, FORMAT);
      added.forEach(note -> record.setUnindexed(note, true));
      Entity built = record.build();
      request
          .addMutationsBuilder()
          .setUpsert(new EntityEncoder(rpc.database()).entity(built))
          .getPropertyMaskBuilder()
          .addAllPaths(built.names());
    }
  }

  /** Called once the commit that added the notes has been applied. */
  void stored(Set<String> added) {
    notes.addAll(added);
  }

  /** The library's records are never patched unread, and a check must leave nothing behind. */
  private static boolean isOwn(Key key) {
    return SystemKeys.isSystem(key) || key.namespace().startsWith(Sandbox.PREFIX);
  }

  /** A name of a fixed length that a mask can hold. It is stored. */
  private static String note(String text) {
    return "n" + Hashing.farmHashFingerprint64().hashString(text, UTF_8);
  }
}
