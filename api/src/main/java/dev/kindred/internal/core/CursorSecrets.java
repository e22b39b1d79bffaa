package dev.kindred.internal.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.Blob;
import dev.kindred.Entity;
import dev.kindred.InvalidCursorException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.CursorSeal;
import dev.kindred.spi.support.Reads;
import dev.kindred.spi.support.SystemRecords;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The secrets with which a store's cursors are sealed. Thread-safe.
 *
 * <p>Each is a record of its own, named by its id and never changed. So copying one store's records
 * into another adds secrets and replaces none, and processes that each make one need not agree.
 */
public final class CursorSecrets {
  private static final long FORMAT = 1;
  private static final int SECRET_BYTES = 32;

  /**
   * The stored secret that this process seals with, and the catalog under which it last saw it
   * there.
   */
  private record Chosen(Entity record, CursorSeal seal, Catalog catalog) {}

  private final Backend backend;
  private final SystemRecords records;
  private final CatalogLease lease;
  private final StoreThreads threads;
  private final StoreOptions options;
  private final List<CursorSeal> supplied;
  private final Map<Long, CursorSeal> known = new ConcurrentHashMap<>();
  private volatile @Nullable Chosen chosen;

  CursorSecrets(Backend backend, StoreOptions options, CatalogLease lease, StoreThreads threads) {
    this.backend = backend;
    this.records = new SystemRecords(backend);
    this.lease = lease;
    this.threads = threads;
    this.options = options;
    this.supplied =
        options.cursorSecrets().stream()
            .map(secret -> new CursorSeal(secret.getBytes(UTF_8)))
            .toList();
    supplied.forEach(seal -> known.put(seal.id(), seal));
  }

  /**
   * The seal for new cursors. It is null while a process of the first release, which could not open
   * them, may use the store, and on a store that Kindred has only read.
   */
  public @Nullable CursorSeal forSealing(Supplier<Call> steps) {
    if (!supplied.isEmpty()) {
      return supplied.get(0);
    }
    Catalog catalog = lease.ifHeld();
    catalog = catalog != null ? catalog : lease.forReading(steps.get());
    Chosen held = chosen;
    if (held == null) {
      if (catalog.revision() == 0 || catalog.era() == Catalog.Era.RELEASED) {
        return null;
      }
      Entity record = findOrMake(steps.get());
      held = new Chosen(record, remember(record), catalog);
      chosen = held;
    } else if (!held.catalog.isSameAs(catalog)) {
      // The store may have been restored from a copy that lacks the secret.
      Entity record = held.record;
      chosen = new Chosen(record, held.seal, catalog);
      if (backend.traits().roundTrips()) {
        threads.background(() -> putBack(record));
      } else {
        putBack(record);
      }
    }
    return held.seal;
  }

  /** The seal that a cursor names. */
  public CursorSeal forOpening(long id, Supplier<Call> steps) {
    CursorSeal seal = known.get(id);
    if (seal != null) {
      return seal;
    }
    Entity record = records.get(key(id), steps.get());
    if (record == null) {
      throw new InvalidCursorException(
          "The cursor was sealed by another store. Start again from the first page. Stores that must share cursors need the same StoreOptions.cursorSecret.");
    }
    return remember(record);
  }

  /**
   * The first stored secret, so that processes tend to choose the same. The others are remembered.
   */
  private Entity findOrMake(Call call) {
    Scan scan = Range.ofKeys(KindName.of(key(0))).scan();
    List<Entity> usable =
        Reads.retrying(call, () -> backend.scan(scan, call)).rows().stream()
            .map(Row::entity)
            .filter(record -> Objects.equals(record.get("format"), FORMAT))
            .toList();
    usable.forEach(this::remember);
    if (!usable.isEmpty()) {
      return usable.get(0);
    }
    byte[] secret = new byte[SECRET_BYTES];
    new SecureRandom().nextBytes(secret);
    Entity record =
        SystemRecords.builder(key(new CursorSeal(secret).id()), FORMAT)
            .setUnindexed("secret", Blob.of(secret))
            .build();
    store(record, call);
    return record;
  }

  private void putBack(Entity record) {
    Call call = Call.within(options.timeout());
    try {
      records.update(record.key(), stored -> record, call);
    } catch (StoreException e) {
      chosen = null; // The next page looks for a secret again, and gets the error if it lasts.
    }
  }

  private void store(Entity record, Call call) {
    try {
      records.writeAll(List.of(Catalog.EMPTY.put(record)), Catalog.EMPTY, () -> call);
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException e) {
      throw new StoreException(
          "The store has no secret to seal cursors with, and this process cannot write one. Call applySchema() in a process that may write, or set StoreOptions.cursorSecret.",
          e);
    }
  }

  private CursorSeal remember(Entity record) {
    CursorSeal seal = new CursorSeal(SystemRecords.readable(record, FORMAT).getBytes("secret"));
    known.put(seal.id(), seal);
    return seal;
  }

  private static Key key(long id) {
    return SystemKeys.of(CursorSeal.KIND, HexFormat.of().toHexDigits(id));
  }
}
