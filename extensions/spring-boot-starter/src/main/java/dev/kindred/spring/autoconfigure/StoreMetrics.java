package dev.kindred.spring.autoconfigure;

import dev.kindred.Telemetry;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Reports the store's operations to Micrometer, under the names that OpenTelemetry gets. Registries
 * are bound later, since one may depend on a bean that needs the store.
 */
final class StoreMetrics implements Telemetry, MeterBinder {
  private final CompositeMeterRegistry registry = new CompositeMeterRegistry();
  private final Map<Tags, Meters> operations = new ConcurrentHashMap<>();
  private final Map<String, Backlog> feeds = new ConcurrentHashMap<>();

  private record Meters(
      Timer duration, Counter requests, Counter reads, Counter writes, Counter retries) {}

  private record Backlog(AtomicLong keys, AtomicLong lagMillis) {}

  @Override
  public void bindTo(MeterRegistry target) {
    registry.add(target);
  }

  @Override
  public Operation start(String name, @Nullable String kind, Instant startedAt) {
    return (usage, failure) -> {
      Tags tags =
          Tags.of(
              "db.collection.name", kind == null ? "none" : kind,
              "db.operation.name", name,
              "error.type", failure == null ? "none" : failure.getClass().getName());
      Meters meters = operations.computeIfAbsent(tags, this::meters);
      meters.duration.record(Duration.between(startedAt, Instant.now()));
      meters.requests.increment((double) usage.requests());
      meters.reads.increment((double) usage.reads());
      meters.writes.increment((double) usage.writes());
      meters.retries.increment((double) usage.retries());
    };
  }

  private Meters meters(Tags tags) {
    return new Meters(
        registry.timer("db.client.operation.duration", tags.and("db.system.name", "kindred")),
        registry.counter("kindred.requests", tags),
        registry.counter("kindred.reads", tags),
        registry.counter("kindred.writes", tags),
        registry.counter("kindred.retries", tags));
  }

  @Override
  public void feed(String name, long backlog, Duration lag) {
    Backlog gauges = feeds.computeIfAbsent(name, this::gauges);
    gauges.keys.set(backlog);
    gauges.lagMillis.set(lag.toMillis());
  }

  private Backlog gauges(String feed) {
    Backlog backlog = new Backlog(new AtomicLong(), new AtomicLong());
    Tags tags = Tags.of("kindred.feed.name", feed);
    Gauge.builder("kindred.feed.backlog", backlog.keys::get).tags(tags).register(registry);
    TimeGauge.builder("kindred.feed.lag", backlog.lagMillis::get, TimeUnit.MILLISECONDS)
        .tags(tags)
        .register(registry);
    return backlog;
  }
}
