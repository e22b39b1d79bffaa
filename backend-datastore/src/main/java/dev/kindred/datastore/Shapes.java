package dev.kindred.datastore;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.datastore.v1.CommitRequest;
import com.google.datastore.v1.LookupRequest;
import com.google.datastore.v1.LookupResponse;
import com.google.datastore.v1.MutationResult;
import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Versioned;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.Leases;
import dev.kindred.spi.support.SystemRecords;
import dev.kindred.spi.support.Values;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps track of the stored values that would make a native count or keys-only query wrong.
 *
 * <p>Datastore's filters take bytes for the string of the same content, and a timestamp for the
 * long of its microseconds. A sort gives an entity once for each element of a list. So the commit
 * that first stores such a value under a declared property also stores a record of it, which is
 * never removed. A query reads the records that concern it beside its own request. Thread-safe.
 */
final class Shapes {
  /** The names are stored. */
  enum Form {
    BYTES,
    TIMESTAMP,
    LIST_OR_ENTITY
  }

  /** Says that, in some namespace, an entity of the kind may hold a value of this form. */
  record Shape(String kind, String property, Form form) {
    Key key() {
      return SystemKeys.of(
          "Local.KindredShape",
          UUID.nameUUIDFromBytes((kind.length() + ":" + kind + property).getBytes(UTF_8))
              + "."
              + form);
    }

    Entity toEntity() {
      return SystemRecords.builder(key(), 1)
          .setUnindexed("kind", kind)
          .setUnindexed("property", property)
          .build();
    }
  }

  /** Whether a kind's records tell of all its values, and the lease under which that holds. */
  private record Trust(boolean complete, long readAt, long lease) {}

  private final Rpc rpc;

  /**
   * The records known to exist, each with the catalog of that time: a restore can take both away.
   */
  private final Map<Shape, Catalog> recorded = new ConcurrentHashMap<>();

  private final Map<String, Trust> trusted = new ConcurrentHashMap<>();

  Shapes(Rpc rpc) {
    this.rpc = rpc;
  }

  /** Collects the entity's shapes whose records this process has not yet written. */
  void addUnrecorded(Entity entity, Catalog catalog, Set<Shape> into) {
    for (Index index : catalog.indexes(KindName.of(entity.key()))) {
      for (String property : index.properties()) {
        for (Form form : forms(entity, property)) {
          Shape shape = new Shape(index.kind(), property, form);
          Catalog then = recorded.get(shape);
          if (then == null || !then.isSameAs(catalog)) {
            into.add(shape);
          }
        }
      }
    }
  }

  private static Set<Form> forms(Entity entity, String property) {
    Set<Form> forms = EnumSet.noneOf(Form.class);
    for (Object value : Values.elements(Values.indexed(entity, property))) {
      if (value instanceof Blob) {
        forms.add(Form.BYTES);
      } else if (value instanceof Instant) {
        forms.add(Form.TIMESTAMP);
      }
    }
    if (entity.get(property) instanceof List || entity.get(property) instanceof Entity) {
      forms.add(Form.LIST_OR_ENTITY);
    }
    return forms;
  }

  /** Sends a commit with the records of the shapes after its own mutations. */
  List<MutationResult> commit(
      CommitRequest.Builder request, Set<Shape> shapes, Catalog catalog, Call call)
      throws RpcFailure {
    EntityEncoder encoder = new EntityEncoder(rpc.database());
    shapes.forEach(
        shape -> request.addMutationsBuilder().setUpsert(encoder.entity(shape.toEntity())));
    List<MutationResult> results = rpc.commit(request, call).getMutationResultsList();
    shapes.forEach(shape -> recorded.put(shape, catalog));
    return results;
  }

  /** Records the shapes of entities that are stored already. Safe to repeat. */
  void record(List<Entity> entities, Catalog catalog, Call call) {
    Set<Shape> shapes = new HashSet<>();
    entities.forEach(entity -> addUnrecorded(entity, catalog, shapes));
    if (!shapes.isEmpty()) {
      RpcFailure.retrying(call, () -> commit(CommitRequest.newBuilder(), shapes, catalog, call));
    }
  }

  /**
   * What a native read of the range gives, or nothing if it might not give each of its entities
   * once, and no others.
   */
  <T> Optional<T> ifExact(Range range, RpcFailure.Read<T> read, Call call) throws RpcFailure {
    Set<Shape> obstacles = Obstacles.of(range).orElse(null);
    if (obstacles == null || obstacles.stream().anyMatch(recorded::containsKey)) {
      return Optional.empty();
    } else if (obstacles.isEmpty()) {
      return Optional.of(read.send());
    }
    String kind = range.kind().kind();
    long now = Leases.start();
    Trust known = trusted.get(kind);
    Trust trust = known != null && Leases.holds(known.readAt, known.lease) ? known : null;
    if (trust != null && !trust.complete) {
      return Optional.empty();
    }
    List<Key> keys = new ArrayList<>(obstacles.stream().map(Shape::key).toList());
    if (trust == null) {
      keys.addAll(List.of(SystemKeys.CATALOG, SystemKeys.unscanned(kind)));
    }
    try (var lookup = rpc.startLookup(LookupRequest.newBuilder(), keys, call)) {
      T result = read.send();
      LookupResponse reply = rpc.finishLookup(lookup, keys, call);
      if (reply.getDeferredCount() > 0) {
        return Optional.empty();
      }
      Map<Key, Versioned<Entity>> found = new EntityDecoder(rpc.database()).found(reply);
      if (trust == null) {
        trust = trust(kind, found, now);
        trusted.put(kind, trust);
      }
      obstacles.stream()
          .filter(shape -> found.containsKey(shape.key()))
          .forEach(shape -> recorded.putIfAbsent(shape, Catalog.EMPTY));
      return trust.complete && obstacles.stream().noneMatch(recorded::containsKey)
          ? Optional.of(result)
          : Optional.empty();
    }
  }

  /** Other clients and the first release keep no records. */
  private static Trust trust(String kind, Map<Key, Versioned<Entity>> found, long readAt) {
    Catalog catalog = Catalog.fromLookup(found.get(SystemKeys.CATALOG));
    return new Trust(
        catalog.revision() > 0
            && catalog.era() == Catalog.Era.CURRENT
            && !catalog.shared().contains(kind)
            && !found.containsKey(SystemKeys.unscanned(kind)),
        readAt,
        catalog.lease().toNanos());
  }
}
