package dev.kindred.patterns;

import com.google.inject.AbstractModule;
import com.google.inject.Scopes;
import com.google.inject.name.Names;
import dev.kindred.Index;
import dev.kindred.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Binds queues, feeds, counters, unique lookups and searches as singletons, each under
 * {@code @Named} with its name. Another module must bind the {@link Store}.
 */
public final class PatternsModule extends AbstractModule {
  private final List<Runnable> bindings = new ArrayList<>();

  /** Binds a {@link TaskQueue}. */
  public PatternsModule queue(String name) {
    return queue(name, RetryPolicy.DEFAULT);
  }

  /** Binds a {@link TaskQueue} with its own policy. */
  public PatternsModule queue(String name, RetryPolicy policy) {
    return named(TaskQueue.class, name, store -> TaskQueue.of(store, name, policy));
  }

  /** Binds a {@link ChangeFeed}. */
  public PatternsModule feed(String name) {
    return named(ChangeFeed.class, name, store -> ChangeFeed.of(store, name));
  }

  /** Binds a {@link ShardedCounter}. */
  public PatternsModule counter(String name) {
    return named(ShardedCounter.class, name, store -> ShardedCounter.of(store, name));
  }

  /** Binds a {@link UniqueLookup}. */
  public PatternsModule unique(String name, Index index) {
    return named(UniqueLookup.class, name, store -> UniqueLookup.of(store, index));
  }

  /** Binds a {@link KeywordSearch}. */
  public PatternsModule search(String name, KeywordSearch search) {
    return named(KeywordSearch.class, name, store -> search);
  }

  private <T> PatternsModule named(Class<T> type, String name, Function<Store, T> create) {
    bindings.add(
        () -> {
          var store = getProvider(Store.class);
          bind(type)
              .annotatedWith(Names.named(name))
              .toProvider(() -> create.apply(store.get()))
              .in(Scopes.SINGLETON);
        });
    return this;
  }

  @Override
  protected void configure() {
    bindings.forEach(Runnable::run);
  }
}
