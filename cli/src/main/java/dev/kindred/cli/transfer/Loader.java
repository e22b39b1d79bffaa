package dev.kindred.cli.transfer;

import dev.kindred.AlreadyExistsException;
import dev.kindred.ConflictException;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.Write;
import dev.kindred.WriteResult;
import dev.kindred.cli.transfer.Staging.Staged;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.bulk.Toolkit;
import dev.kindred.spi.support.Parts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Compares staged rows with a store, and writes them to it. */
public final class Loader {
  private static final long IDS = (1L << 53) - 1;

  private final Staging staging;
  private final Store store;
  private final Toolkit toolkit;
  private final Catalog catalog;
  private long written;
  private long generated;

  /** What loading would replace: how many entities with other contents, and one of them. */
  public record Replaced(long count, @Nullable Key example) {}

  public Loader(Staging staging, Store store) {
    this.staging = staging;
    this.store = store;
    this.toolkit = store.admin().toolkit();
    this.catalog = catalogOf(store);
  }

  /** The indexes that the store has, and those that its schema is about to add. */
  public static Catalog catalogOf(Store store) {
    Schema schema = Schema.of(store.admin().storedSchema(), store.schema());
    List<Catalog.Entry> entries =
        schema.indexes().stream()
            .map(index -> new Catalog.Entry(index, Catalog.State.READY, -1))
            .toList();
    return Catalog.EMPTY.withEntries(entries);
  }

  /** Reports the rows that the store's indexes would refuse. */
  public void check(BiConsumer<Long, String> problem) {
    if (catalog.entries().isEmpty()) {
      return;
    }
    Consumer<List<Staged>> check =
        batch -> {
          for (Staged row : batch) {
            try {
              check(row.entity(), catalog);
            } catch (StoreException e) {
              problem.accept(row.line(), String.valueOf(e.getMessage()));
            }
          }
        };
    staging.keyedBatches(false, check);
    staging.keylessBatches(check);
  }

  /** The entity as it would be stored under the catalog, or the error that its write would get. */
  public static Entity check(Entity entity, Catalog catalog) {
    Key key = entity.key();
    Entity keyed = key.isComplete() ? entity : entity.withKey(key.withId(1));
    return catalog.put(DeclaredTypes.conform(keyed, catalog)).entity().withKey(key);
  }

  private List<Entity> entities(List<Staged> batch) {
    return batch.stream().map(row -> DeclaredTypes.conform(row.entity(), catalog)).toList();
  }

  /** Reads the staged keys, but for those of kinds that the store lacks. */
  public Replaced replaced() {
    Set<KindName> occupied = Set.copyOf(toolkit.kinds());
    long[] count = {0};
    List<Key> example = new ArrayList<>();
    if (occupied.stream().allMatch(KindName.of(SystemKeys.CATALOG)::equals)) {
      return new Replaced(0, null);
    }
    staging.keyedBatches(
        true,
        batch -> {
          List<Entity> rows =
              batch.stream()
                  .map(Staged::entity)
                  .filter(entity -> occupied.contains(KindName.of(entity.key())))
                  .toList();
          // Few at a time, as what is stored may be far larger than the rows.
          for (List<Entity> part : Parts.of(rows, 100)) {
            Map<Key, Entity> stored = store.getAll(part.stream().map(Entity::key).toList());
            for (Entity row : part) {
              Entity old = stored.get(row.key());
              if (old != null && !old.equals(check(row, catalog)) && count[0]++ == 0) {
                example.add(row.key());
              }
            }
          }
        });
    return new Replaced(count[0], example.isEmpty() ? null : example.get(0));
  }

  /**
   * Writes every row. A file on this machine takes them fastest in key order; a server would get a
   * hot spot from that, so it gets the file's order.
   */
  public void write(LongConsumer progress) {
    boolean local = !toolkit.traits().hotSpots();
    staging.keyedBatches(
        local,
        batch -> {
          List<Entity> entities = entities(batch);
          toolkit.reserveIds(entities.stream().map(Entity::key).toList());
          put(entities);
          progress.accept(written);
        });
    staging.keylessBatches(
        batch -> {
          List<Entity> entities = entities(batch);
          put(local ? insertInOrder(entities) : entities);
          progress.accept(written);
        });
  }

  /** How many rows are known to have been written. */
  public long written() {
    return written;
  }

  /** Inserts under scattered ids that rise with the rows. Returns those whose id was taken. */
  private List<Entity> insertInOrder(List<Entity> entities) {
    long stride = IDS / staging.keyless();
    List<Write> writes = new ArrayList<>();
    for (Entity entity : entities) {
      long id = 1 + generated++ * stride + ThreadLocalRandom.current().nextLong(stride);
      writes.add(Write.insert(entity.withKey(entity.key().withId(id))));
    }
    List<WriteResult> results = send(writes);
    List<Entity> taken = new ArrayList<>();
    for (int i = 0; i < results.size(); i++) {
      StoreException error = results.get(i).error();
      if (error instanceof AlreadyExistsException || error instanceof ConflictException) {
        taken.add(entities.get(i));
      } else if (error != null) {
        throw error;
      }
    }
    return taken;
  }

  private void put(List<Entity> entities) {
    for (WriteResult result : send(entities.stream().map(Write::put).toList())) {
      if (result.error() != null) {
        throw result.error();
      }
    }
  }

  private List<WriteResult> send(List<Write> writes) {
    List<WriteResult> results = store.write(writes);
    written += results.stream().filter(WriteResult::applied).count();
    return results;
  }
}
