package dev.kindred;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import io.opentelemetry.api.trace.StatusCode;
import io.opentelemetry.context.Scope;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.junit5.OpenTelemetryExtension;
import io.opentelemetry.sdk.trace.data.SpanData;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OpenTelemetryTest {
  @RegisterExtension static final OpenTelemetryExtension OTEL = OpenTelemetryExtension.create();

  private Store store;

  @BeforeEach
  void open() {
    OpenTelemetry openTelemetry = OTEL.getOpenTelemetry();
    GatedBackend backend = new GatedBackend();
    backend.open = true;
    // doc:start open-telemetry
    StoreOptions options = StoreOptions.defaults().telemetry(Telemetry.of(openTelemetry));
    // doc:end
    store = Store.open(backend, Schema.of(), options);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void eachOperationIsAChildSpanWithItsCost() {
    Span parent = OTEL.getOpenTelemetry().getTracer("test").spanBuilder("request").startSpan();
    try (Scope unused = parent.makeCurrent()) {
      store.get(Key.of("Order", "secret"));
      store.async().get(Key.of("Order", "secret")).join();
      store.async().getAll(List.of(Key.of("Order", 1), Key.of("Customer", 1))).join();
    }

    assertThat(OTEL.getSpans())
        .extracting(
            SpanData::getName,
            SpanData::getParentSpanId,
            span -> span.getAttributes().get(AttributeKey.longKey("kindred.reads")))
        .containsExactly(
            tuple("get Order", parent.getSpanContext().getSpanId(), 1L),
            tuple("get Order", parent.getSpanContext().getSpanId(), 1L),
            tuple("getAll", parent.getSpanContext().getSpanId(), 2L));
    assertThat(OTEL.getMetrics())
        .extracting(MetricData::getName)
        .contains("db.client.operation.duration", "kindred.requests", "kindred.reads");
    assertThat(
            OTEL.getMetrics().stream()
                .filter(metric -> metric.getName().equals("kindred.reads"))
                .flatMap(metric -> metric.getLongSumData().getPoints().stream())
                .mapToLong(point -> point.getValue())
                .sum())
        .isEqualTo(4);
    assertThat(OTEL.getSpans() + " " + OTEL.getMetrics()).doesNotContain("secret");
  }

  @Test
  void aFailureIsReportedByItsClassAlone() {
    assertThatThrownBy(() -> store.get(Key.of("Order", "bad"))).hasMessageContaining("\"bad\"");

    SpanData span = OTEL.getSpans().get(0);
    assertThat(span.getStatus().getStatusCode()).isEqualTo(StatusCode.ERROR);
    assertThat(span.getAttributes().get(AttributeKey.stringKey("error.type")))
        .isEqualTo(StoreException.class.getName());
    assertThat(span + " " + OTEL.getMetrics()).doesNotContain("\"bad\"");
  }

  @Test
  void eachFeedHasGaugesOfItsLatestBacklogAndLag() {
    Telemetry telemetry = Telemetry.of(OTEL.getOpenTelemetry());
    telemetry.feed("sync", 9, Duration.ofMinutes(1));
    telemetry.feed("sync", 2, Duration.ofMillis(1_500));
    telemetry.feed("audit", 0, Duration.ZERO);

    Map<String, MetricData> metrics =
        OTEL.getMetrics().stream().collect(Collectors.toMap(MetricData::getName, metric -> metric));
    AttributeKey<String> feed = AttributeKey.stringKey("kindred.feed.name");
    assertThat(metrics.get("kindred.feed.backlog").getLongGaugeData().getPoints())
        .extracting(point -> point.getAttributes().get(feed), point -> point.getValue())
        .containsExactlyInAnyOrder(tuple("sync", 2L), tuple("audit", 0L));
    assertThat(metrics.get("kindred.feed.lag").getDoubleGaugeData().getPoints())
        .extracting(point -> point.getAttributes().get(feed), point -> point.getValue())
        .containsExactlyInAnyOrder(tuple("sync", 1.5), tuple("audit", 0.0));
    assertThat(metrics.get("kindred.feed.lag").getUnit()).isEqualTo("s");
  }
}
