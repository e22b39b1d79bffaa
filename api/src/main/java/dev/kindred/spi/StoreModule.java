package dev.kindred.spi;

import com.google.inject.AbstractModule;
import com.google.inject.Scopes;
import com.google.inject.util.Types;
import dev.kindred.Repository;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.spi.support.Access;
import java.lang.annotation.Annotation;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * The base of each backend's Guice module. It binds {@link Store}, {@link Schema} and {@link
 * Backend} as singletons, and a {@link Repository} for each class that an index is declared on or
 * that {@link #repositories} names; the application closes the store. Guice is needed only if this
 * class is used.
 */
public abstract class StoreModule extends AbstractModule {
  private final Schema schema;
  private final Set<Class<?>> mapped = new LinkedHashSet<>();
  private StoreOptions options = StoreOptions.defaults();

  protected StoreModule(Schema schema) {
    this.schema = schema;
    schema.indexes().stream()
        .map(Access.MODEL::classOf)
        .filter(Objects::nonNull)
        .forEach(mapped::add);
  }

  /**
   * For a module that is installed in place of another, whose options and classes it takes over.
   */
  protected StoreModule(StoreModule wrapped) {
    this(wrapped.schema);
    options = wrapped.options;
    mapped.addAll(wrapped.mapped);
  }

  /** Opens a new backend as this module is configured. */
  public abstract Backend openBackend();

  /** The module for any store URL, for applications that take it from their configuration. */
  public static StoreModule forUrl(String url, Schema schema) {
    return new StoreModule(schema) {
      @Override
      public Backend openBackend() {
        return Backend.open(url);
      }
    };
  }

  /** Changes the store's options, and returns this module. */
  public StoreModule options(UnaryOperator<StoreOptions> change) {
    options = change.apply(options);
    return this;
  }

  /** Binds {@code Repository<T>} for each of these classes too, and returns this module. */
  public StoreModule repositories(Class<?>... types) {
    mapped.addAll(List.of(types));
    return this;
  }

  public StoreOptions options() {
    return options;
  }

  public Schema schema() {
    return schema;
  }

  /** A module that binds only the backend, under a qualifier, so that two can be installed. */
  public com.google.inject.Module backendAs(Annotation qualifier) {
    return backendAs(com.google.inject.Key.get(Backend.class, qualifier));
  }

  /** A module that binds only the backend, under a qualifier, so that two can be installed. */
  public com.google.inject.Module backendAs(Class<? extends Annotation> qualifier) {
    return backendAs(com.google.inject.Key.get(Backend.class, qualifier));
  }

  private com.google.inject.Module backendAs(com.google.inject.Key<Backend> key) {
    return binder -> binder.bind(key).toProvider(this::openBackend).in(Scopes.SINGLETON);
  }

  @Override
  protected void configure() {
    install(backendAs(com.google.inject.Key.get(Backend.class)));
    var backend = getProvider(Backend.class);
    bind(Schema.class).toInstance(schema);
    bind(Store.class)
        .toProvider(() -> Store.open(backend.get(), schema, options))
        .in(Scopes.SINGLETON);
    mapped.forEach(this::bindRepository);
  }

  @SuppressWarnings("unchecked")
  private <T> void bindRepository(Class<T> type) {
    var store = getProvider(Store.class);
    var key = com.google.inject.Key.get(Types.newParameterizedType(Repository.class, type));
    bind((com.google.inject.Key<Repository<T>>) key)
        .toProvider(() -> store.get().repository(type))
        .in(Scopes.SINGLETON);
  }
}
