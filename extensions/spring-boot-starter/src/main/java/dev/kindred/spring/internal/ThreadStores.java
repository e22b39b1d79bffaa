package dev.kindred.spring.internal;

import static java.util.Objects.requireNonNull;

import dev.kindred.EntityOperations;
import dev.kindred.Store;
import dev.kindred.spring.CurrentStore;
import dev.kindred.spring.TenantResolver;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.util.function.SingletonSupplier;

/** Knows the tenant and the transaction of each thread. */
@SuppressWarnings("ThreadLocalUsage") // Each store has its own.
public final class ThreadStores implements CurrentStore {
  final Store root;
  final ThreadLocal<@Nullable Unit> units = new ThreadLocal<>();
  private final ThreadLocal<@Nullable String> namespaces = new ThreadLocal<>();

  /** It is fetched late, so that a resolver may itself depend on a repository. */
  private final SingletonSupplier<Optional<TenantResolver>> resolver;

  public ThreadStores(Store root, Supplier<Optional<TenantResolver>> resolver) {
    this.root = root;
    this.resolver = SingletonSupplier.of(resolver);
  }

  /** The whole store, whatever the tenant. */
  public Store root() {
    return root;
  }

  /** The store as the calling thread has it now. */
  public View view() {
    return new View(root, tenant(), units.get());
  }

  /** Null in an application without tenants. */
  private @Nullable String tenant() {
    String chosen = namespaces.get();
    TenantResolver tenants = resolver.obtain().orElse(null);
    if (tenants == null) {
      return chosen == null || chosen.isEmpty() ? null : chosen;
    }
    String tenant = chosen != null ? chosen : tenants.namespace();
    if (tenant == null) {
      throw new InvalidDataAccessApiUsageException(
          "The TenantResolver knows no tenant for this thread. Outside a request, name one with CurrentStore.runInNamespace.");
    }
    return tenant;
  }

  @Override
  public Store store() {
    return view().store();
  }

  @Override
  public EntityOperations operations() {
    return view().writes();
  }

  @Override
  public <T extends @Nullable Object> T callInNamespace(String namespace, Supplier<T> work) {
    String outer = namespaces.get();
    namespaces.set(requireNonNull(namespace, "namespace"));
    try {
      return work.get();
    } finally {
      namespaces.set(outer);
    }
  }
}
