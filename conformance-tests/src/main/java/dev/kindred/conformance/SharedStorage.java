package dev.kindred.conformance;

import static java.util.Objects.requireNonNull;

import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.Backend;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The storage that the rules of one run share, and the clients that stay open on it. */
final class SharedStorage implements AutoCloseable {
  /**
   * Patient, for a loaded machine. No rule sees the lease renewed or a round of reclaiming, whose
   * requests would come at any time.
   */
  static final StoreOptions OPTIONS =
      StoreOptions.defaults()
          .timeout(Duration.ofSeconds(60))
          .catalogLease(Duration.ofHours(1), Duration.ofSeconds(60))
          .reclaimInterval(Duration.ofDays(1));

  static final Faults NO_FAULTS = write -> Faults.Fault.NONE;

  /** A backend and the store that owns it. */
  record Client(Backend backend, Store store) {}

  private final Callable<Storage> source;
  private final Schema schema = Topics.sharedSchema();
  private final Resources resources = new Resources();
  private final AtomicInteger namespaces = new AtomicInteger();
  private final Map<String, Client> clients = new HashMap<>();
  private @Nullable Storage storage;
  private volatile Faults faults = NO_FAULTS;

  SharedStorage(Callable<Storage> source) {
    this.source = source;
  }

  /** Sets the storage up, if this is the first rule. */
  synchronized void start() {
    if (storage == null) {
      Storage created = resources.add(newStorage());
      Client first = connect(created.open());
      first.store.applySchema();
      clients.put("first", first);
      storage = created;
    }
  }

  Storage newStorage() {
    try {
      return source.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException("Cannot create storage", e);
    }
  }

  Schema schema() {
    return schema;
  }

  String newNamespace() {
    return "rule" + namespaces.incrementAndGet();
  }

  Client first() {
    return client("first", Storage::open);
  }

  Client second() {
    return client("second", Storage::open);
  }

  Client faulty() {
    return client("faulty", on -> on.open(write -> faults.next(write)));
  }

  void inject(Faults faults) {
    this.faults = faults;
  }

  private synchronized Client client(String name, Function<Storage, Backend> open) {
    return clients.computeIfAbsent(name, unused -> connect(open.apply(requireNonNull(storage))));
  }

  private Client connect(Backend backend) {
    return new Client(backend, resources.add(Store.open(backend, schema, OPTIONS)));
  }

  @Override
  public void close() {
    resources.close();
  }
}
