package dev.kindred.migration;

import dev.kindred.Store;
import dev.kindred.spi.Backend;
import dev.kindred.spi.StoreModule;

/**
 * Binds a {@link Store} on a {@link MigratingBackend}. Install it in place of the source's module,
 * whose schema and options it takes.
 */
public final class MigrationModule extends StoreModule {
  private final StoreModule source;
  private final StoreModule target;

  /** Takes the modules of the two backends, neither of which is to be installed itself. */
  public MigrationModule(StoreModule source, StoreModule target) {
    super(source);
    this.source = source;
    this.target = target;
  }

  @Override
  public Backend openBackend() {
    return Stores.open(source::openBackend, target::openBackend, MigratingBackend::new);
  }
}
