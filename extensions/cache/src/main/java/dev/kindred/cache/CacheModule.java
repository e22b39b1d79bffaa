package dev.kindred.cache;

import dev.kindred.InvalidInputException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.StoreModule;

/**
 * Binds a store on a {@link CachingBackend}, and that backend too. Install it in place of the
 * module that it wraps, whose schema and options it takes.
 */
public final class CacheModule extends StoreModule {
  private final StoreModule store;
  private final CacheOptions cache;

  /**
   * Wraps the module of a backend, of a migration or of another cache.
   *
   * @throws InvalidInputException if the schema declares a cached kind shared
   */
  public CacheModule(StoreModule store, CacheOptions cache) {
    super(store);
    SharedKinds.refuse(store.schema(), cache);
    this.store = store;
    this.cache = cache;
  }

  @Override
  public CachingBackend openBackend() {
    return new CachingBackend(store.openBackend(), cache);
  }

  @Override
  protected void configure() {
    super.configure();
    var backend = getProvider(Backend.class);
    bind(CachingBackend.class).toProvider(() -> (CachingBackend) backend.get());
  }
}
