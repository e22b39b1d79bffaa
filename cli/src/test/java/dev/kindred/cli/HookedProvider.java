package dev.kindred.cli;

import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/** Opens {@code hooked:NAME}: a store behind a decorator of the test's. */
public final class HookedProvider implements BackendProvider {
  private static final Map<String, Supplier<Backend>> BACKENDS = new ConcurrentHashMap<>();

  /** The commands of a store, with its backend decorated. */
  static Cli hook(Cli plain, UnaryOperator<Backend> decorator) {
    String name = UUID.randomUUID().toString();
    BACKENDS.put(name, () -> decorator.apply(Backend.open(plain.url())));
    return new Cli(plain.folder(), "hooked:" + name);
  }

  @Override
  public String scheme() {
    return "hooked";
  }

  @Override
  public Backend open(StoreUrl url) {
    return Objects.requireNonNull(BACKENDS.get(url.location())).get();
  }
}
