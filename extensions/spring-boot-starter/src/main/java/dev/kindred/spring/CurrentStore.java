package dev.kindred.spring;

import dev.kindred.EntityOperations;
import dev.kindred.Store;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The store as the calling thread should use it. Inject it for what repositories do not offer. */
public interface CurrentStore {
  /** The store, or the tenant's view of it. In a transaction it refuses writes. */
  Store store();

  /**
   * What to write through: the thread's transaction if it has one, and otherwise {@link #store()}.
   * A read-only transaction refuses it.
   */
  EntityOperations operations();

  /** Does some work for a tenant, whatever the {@link TenantResolver} would say. */
  <T extends @Nullable Object> T callInNamespace(String namespace, Supplier<T> work);

  /** As {@link #callInNamespace}, without a result. */
  default void runInNamespace(String namespace, Runnable work) {
    this.<@Nullable Object>callInNamespace(
        namespace,
        () -> {
          work.run();
          return null;
        });
  }
}
