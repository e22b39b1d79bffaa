package dev.kindred.cli.check;

import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import dev.kindred.spi.StoreUrl;
import dev.kindred.spi.support.Backoff;
import dev.kindred.spi.support.Probe;
import dev.kindred.spi.support.Probe.Finding;
import dev.kindred.spi.support.Sandbox;
import dev.kindred.spi.support.Text;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.ServiceLoader;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs probes on one store, in a sandbox of its own, and removes that. Not thread-safe. */
public final class Check implements AutoCloseable {
  /** The name of the feature that the catalogs of both sides of a move have. */
  private static final String MOVE = "move";

  /** More than all probes write. */
  private static final int KEYS_AT_ONCE = 1_000;

  private static final Duration REMOVAL = Duration.ofMinutes(1);

  private final Backend backend;
  private final String id;
  private final List<Probe> probes = new ArrayList<>();
  private final List<Probe.Source> sources = new ArrayList<>();
  private final ExecutorService helpers = Executors.newCachedThreadPool();

  /** Whether a probe that writes has run. */
  private boolean used;

  /** A check in a new sandbox. Under a cache, it is of the store and of Redis, each on its own. */
  public static Check of(String url) {
    return new Check(url, HexFormat.of().toHexDigits(new SecureRandom().nextLong()));
  }

  /** The check that once ran in a namespace, so that what it left can be removed. */
  public static Check leftIn(String url, String namespace) {
    if (!namespace.matches(Pattern.quote(Sandbox.PREFIX) + "[0-9a-f]{16}")) {
      throw new InvalidInputException(
          Text.quote(namespace)
              + " is not the namespace of a check, which is "
              + Sandbox.PREFIX
              + " and 16 hex digits.");
    }
    Check check = new Check(url, namespace.substring(Sandbox.PREFIX.length()));
    check.used = true;
    return check;
  }

  private Check(String url, String id) {
    StoreUrl outer = StoreUrl.parse(url);
    String plain = outer.scheme().equals("cache") ? outer.parameter("store").orElse(url) : url;
    StoreUrl inner = StoreUrl.parse(plain);
    if (inner.scheme().equals("migrate")) {
      throw moving();
    }
    this.id = id;
    this.backend = Backend.open(plain);
    try {
      Stream.of(inner, outer).distinct().forEach(this::addOwnProbes);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    probes.addAll(AccessProbes.all());
    probes.addAll(CommitProbes.all());
    probes.addAll(QueryProbes.all());
    probes.sort(Comparator.comparing(Probe::role));
  }

  private void addOwnProbes(StoreUrl url) {
    for (BackendProvider provider : ServiceLoader.load(BackendProvider.class)) {
      if (provider.scheme().equals(url.scheme()) && provider instanceof Probe.Source source) {
        sources.add(source);
        probes.addAll(source.probes(url, backend));
      }
    }
  }

  /** The probes of this store, in the order to run them. */
  public List<Probe> probes() {
    return List.copyOf(probes);
  }

  public String namespace() {
    return sandbox(Duration.ZERO).namespace();
  }

  /**
   * Runs one probe.
   *
   * @throws UnavailableException if the server did not answer in time
   * @throws InvalidInputException if the store is being moved
   */
  public Finding run(Probe probe, Duration time) {
    Sandbox box = sandbox(time);
    if (!used && probe.role() != Probe.Role.READ_GATE) {
      // A move would copy the sandbox, and nothing would remove the copy.
      if (box.storedCatalog().features().stream().anyMatch(each -> isMove(each, box))) {
        throw moving();
      }
      used = true;
    }
    try {
      return probe.test().apply(box);
    } catch (UnavailableException e) {
      throw e;
    } catch (StoreException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Backoff.timedOut(e);
      }
      return Finding.failed(String.valueOf(e.getMessage()));
    }
  }

  /** As {@link Probe.Source#hasFixedThroughput}. A server that will not say is taken to have. */
  public boolean hasFixedThroughput(Duration time) {
    try {
      return sources.stream().anyMatch(source -> source.hasFixedThroughput(sandbox(time)));
    } catch (StoreException unknown) {
      return true;
    }
  }

  private static boolean isMove(Catalog.Feature feature, Sandbox box) {
    Catalog.Feature.Condition where = feature.where();
    return feature.name().equals(MOVE) && (where == null || where.isMetBy(box.get(where.record())));
  }

  private static InvalidInputException moving() {
    return new InvalidInputException(
        "A store that is part of a move cannot be checked. Check each store on its own URL before migrate start, or the target after migrate finish.");
  }

  /** Deletes all that is in the sandbox, and what the backend keeps about it. Safe to repeat. */
  public void remove() {
    if (!used) {
      return;
    }
    Sandbox box = sandbox(REMOVAL);
    for (KindName kind : box.kinds()) {
      box.deleteAll(box.keys(Range.ofKeys(kind), KEYS_AT_ONCE));
      if (!box.keys(Range.ofKeys(kind), KEYS_AT_ONCE).isEmpty()) {
        throw new StoreException("Entities are still there after their deletion");
      }
    }
    sources.forEach(source -> source.forget(box));
  }

  private Sandbox sandbox(Duration time) {
    return new Sandbox(backend, id, Call.within(time, null, helpers));
  }

  @Override
  public void close() {
    backend.close();
    helpers.shutdown();
  }
}
