package dev.kindred.internal.telemetry;

import dev.kindred.Telemetry;
import dev.kindred.Usage;
import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.metrics.DoubleGauge;
import io.opentelemetry.api.metrics.DoubleHistogram;
import io.opentelemetry.api.metrics.LongCounter;
import io.opentelemetry.api.metrics.LongGauge;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.api.trace.Tracer;
import io.opentelemetry.context.Context;
import io.opentelemetry.context.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Spans and metrics under OpenTelemetry's conventions for database clients. */
public final class OpenTelemetryReporter implements Telemetry {
  private static final String INSTRUMENTATION = "dev.kindred";
  private static final AttributeKey<String> SYSTEM = AttributeKey.stringKey("db.system.name");
  private static final AttributeKey<String> OPERATION = AttributeKey.stringKey("db.operation.name");
  private static final AttributeKey<String> KIND = AttributeKey.stringKey("db.collection.name");
  private static final AttributeKey<String> ERROR = AttributeKey.stringKey("error.type");

  /** One count of a {@link Usage}, which is both an attribute of the span and a metric. */
  private record Cost(AttributeKey<Long> key, LongCounter counter, ToLongFunction<Usage> count) {
    static Cost of(Meter meter, String noun, ToLongFunction<Usage> count) {
      String name = "kindred." + noun;
      return new Cost(
          AttributeKey.longKey(name),
          meter.counterBuilder(name).setUnit("{" + noun + "}").build(),
          count);
    }
  }

  private final Tracer tracer;
  private final DoubleHistogram duration;
  private final List<Cost> costs;
  private final LongGauge feedBacklog;
  private final DoubleGauge feedLag;

  private OpenTelemetryReporter(Tracer tracer, Meter meter) {
    this.tracer = tracer;
    this.feedBacklog =
        meter.gaugeBuilder("kindred.feed.backlog").setUnit("{key}").ofLongs().build();
    this.feedLag = meter.gaugeBuilder("kindred.feed.lag").setUnit("s").build();
    this.duration =
        meter
            .histogramBuilder("db.client.operation.duration")
            .setUnit("s")
            .setExplicitBucketBoundariesAdvice(
                List.of(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1.0, 5.0, 10.0))
            .build();
    this.costs =
        List.of(
            Cost.of(meter, "requests", Usage::requests),
            Cost.of(meter, "reads", Usage::reads),
            Cost.of(meter, "writes", Usage::writes),
            Cost.of(meter, "retries", Usage::retries));
  }

  public static Telemetry create(OpenTelemetry openTelemetry) {
    return new OpenTelemetryReporter(
        openTelemetry.getTracer(INSTRUMENTATION), openTelemetry.getMeter(INSTRUMENTATION));
  }

  @Override
  public void feed(String name, long backlog, Duration lag) {
    Attributes attributes = Attributes.of(AttributeKey.stringKey("kindred.feed.name"), name);
    feedBacklog.set(backlog, attributes);
    feedLag.set(lag.toMillis() / 1e3, attributes);
  }

  @Override
  public Runnable propagate(Runnable task) {
    return Context.current().wrap(task);
  }

  @Override
  public Operation start(String name, @Nullable String kind, Instant startedAt) {
    Attributes attributes =
        kind == null
            ? Attributes.of(SYSTEM, "kindred", OPERATION, name)
            : Attributes.of(SYSTEM, "kindred", OPERATION, name, KIND, kind);
    Span span =
        tracer
            .spanBuilder(kind == null ? name : name + " " + kind)
            .setSpanKind(SpanKind.CLIENT)
            .setStartTimestamp(startedAt)
            .setAllAttributes(attributes)
            .startSpan();
    return new Operation() {
      @Override
      public <T extends @Nullable Object> T around(Supplier<T> work) {
        try (Scope unused = span.makeCurrent()) {
          return work.get();
        }
      }

      @Override
      public void end(Usage usage, @Nullable Throwable failure) {
        finish(span, attributes, startedAt, usage, failure);
      }
    };
  }

  private void finish(
      Span span,
      Attributes attributes,
      Instant startedAt,
      Usage usage,
      @Nullable Throwable failure) {
    Context context = Context.root().with(span);
    for (Cost cost : costs) {
      long count = cost.count.applyAsLong(usage);
      span.setAttribute(cost.key, count);
      if (count > 0) {
        cost.counter.add(count, attributes, context);
      }
    }
    Attributes timed = attributes;
    if (failure != null) {
      // Only the class: a message may name keys.
      String type = failure.getClass().getName();
      span.setStatus(StatusCode.ERROR).setAttribute(ERROR, type);
      timed = attributes.toBuilder().put(ERROR, type).build();
    }
    Instant now = Instant.now();
    duration.record(Math.max(0, Duration.between(startedAt, now).toNanos()) / 1e9, timed, context);
    span.end(now);
  }
}
