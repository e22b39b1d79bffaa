package dev.kindred.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.BulkResult;
import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Progress;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobExamplesTest {
  @Test
  void convertsPricesToCents() {
    try (Store store = Store.open("mem:", Schema.of())) {
      Key key = store.put(Entity.builder(Key.of("Order", 1)).set("dollars", 12).build());
      List<Progress> reports = new ArrayList<>();

      // doc:start job-rewrite
      Job toCents =
          Job.rewrite(
              "orders-to-cents",
              Query.of("Order"),
              order ->
                  order.has("cents")
                      ? order
                      : order.toBuilder().set("cents", 100 * order.getLong("dollars")).build());

      Jobs jobs =
          Jobs.on(store)
              .with(
                  BulkOptions.defaults()
                      .rate(Rate.rampUp().cappedAt(5_000))
                      .onProgress(reports::add));

      DryRun preview = jobs.dryRun(toCents); // the count, the cost and what would fail
      BulkResult result = jobs.run(toCents).requireComplete(); // call it again to resume
      // doc:end

      assertThat(preview.count()).isEqualTo(1);
      assertThat(result.count("rewritten")).isEqualTo(1);
      // A step reports at its end, and every second before that.
      assertThat(
              reports.stream().filter(report -> report.done() == 1).map(Progress::step).distinct())
          .containsExactly("dry run of orders-to-cents", "orders-to-cents");
      assertThat(store.get(key).orElseThrow().getLong("cents")).isEqualTo(1_200);
    }
  }
}
