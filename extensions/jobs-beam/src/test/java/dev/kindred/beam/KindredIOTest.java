package dev.kindred.beam;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Rate;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.UnavailableException;
import dev.kindred.jobs.Job;
import dev.kindred.spi.SystemKeys;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.LongStream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.Keys;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.PCollectionList;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KindredIOTest {
  private static final String[] ARGUMENTS =
      System.getProperty("beam.arguments", "--runner=DirectRunner").split(" ");
  private static final Schema SCHEMA = Schema.of(Index.on("Order").equalTo("open"));
  private static final Query ORDERS = Query.of("Order");
  private static final AtomicBoolean OUTAGE = new AtomicBoolean();
  private static final Queue<Long> VISITS = new ConcurrentLinkedQueue<>();

  private String sourceUrl;
  private String targetUrl;
  private Store source;
  private Store target;

  @BeforeEach
  void open(@TempDir Path folder) {
    sourceUrl = "sqlite:" + folder.resolve("source.db");
    targetUrl = "sqlite:" + folder.resolve("target.db");
    source = Store.open(sourceUrl, SCHEMA);
    target = Store.open(targetUrl, SCHEMA);
    source.applySchema();
    target.applySchema();
    source.putAll(
        LongStream.rangeClosed(1, 200)
            .mapToObj(
                id ->
                    Entity.builder(Key.of("Order", id))
                        .set("open", id % 4 == 0)
                        .setUnindexed("n", id)
                        .build())
            .toList());
  }

  @AfterEach
  void close() {
    source.close();
    target.close();
  }

  private static Pipeline pipeline() {
    return Pipeline.create(PipelineOptionsFactory.fromArgs(ARGUMENTS).create());
  }

  private static Entity doubled(Entity order) {
    return order.has("doubled")
        ? order
        : order.toBuilder().setUnindexed("n", 2 * order.getLong("n")).set("doubled", true).build();
  }

  private void assertEachDoubledOnce() {
    assertThat(source.list(ORDERS))
        .hasSize(200)
        .allMatch(order -> order.getLong("n") == 2 * order.key().id());
  }

  @Test
  void movesEntitiesByReadingWritingAndDeleting() {
    List<Entity> closed = source.list(ORDERS.eq("open", false));
    Pipeline pipeline = pipeline();
    // doc:start beam-move
    pipeline
        .apply(KindredIO.read(sourceUrl, () -> Query.of("Order").eq("open", false)))
        .apply("Archive", KindredIO.write(targetUrl)) // gives each key once it is stored
        .apply("Remove", KindredIO.delete(sourceUrl));
    // doc:end
    pipeline.run().waitUntilFinish();
    assertThat(target.list(ORDERS.eq("open", false))).hasSize(150).isEqualTo(closed);
    assertThat(source.list(ORDERS)).hasSize(50).allMatch(order -> order.getBoolean("open"));
  }

  @Test
  void runsACopyJob() {
    String backupUrl = targetUrl;
    Pipeline pipeline = pipeline();
    // doc:start beam-job
    pipeline.apply(
        KindredIO.run(
                sourceUrl, stores -> Job.copy("backup", Query.of("Order"), stores.apply(backupUrl)))
            .withLanes(64)
            .withRate(Rate.rampUp().cappedAt(20_000)));
    // doc:end
    pipeline.run().waitUntilFinish();
    assertThat(target.list(ORDERS)).isEqualTo(source.list(ORDERS));
  }

  @Test
  void aWipeEndsWithTheRecordsOfItsNamespace() {
    Key record = SystemKeys.of("acme", "Counter", "visits");
    source.system().put(Entity.builder(record).build());
    Pipeline pipeline = pipeline();
    pipeline.apply(KindredIO.run(sourceUrl, stores -> Job.wipe("wipe", "acme")));
    pipeline.run().waitUntilFinish();
    assertThat(source.system().get(record)).isEmpty();
  }

  @Test
  void bundlesThatRunTwiceRewriteOnce() {
    KindredIO.JobFactory job = stores -> Job.rewrite("double", ORDERS, KindredIOTest::doubled);
    Pipeline pipeline = pipeline();
    PCollection<Entity> lanes =
        pipeline.apply(new PlanLanes(Lanes.on(sourceUrl).withCount(4), job));
    KindredIO.run(sourceUrl, job)
        .runLanes(PCollectionList.of(lanes).and(lanes).apply(Flatten.pCollections()));
    pipeline.run().waitUntilFinish();
    assertEachDoubledOnce();
  }

  @Test
  void aBundleThatFailsHalfWayIsSafeToRepeat() {
    OUTAGE.set(true);
    Pipeline pipeline = pipeline();
    pipeline.apply(
        KindredIO.run(
                sourceUrl,
                stores ->
                    Job.rewrite(
                        "double",
                        ORDERS,
                        order -> {
                          if (order.key().id() == 190 && OUTAGE.getAndSet(false)) {
                            throw new UnavailableException("outage", null);
                          }
                          return doubled(order);
                        }))
            .withLanes(2));
    try {
      pipeline.run().waitUntilFinish();
    } catch (Pipeline.PipelineExecutionException directRunnerDoesNotRetry) {
      assertThat(directRunnerDoesNotRetry).hasMessageContaining("outage");
      assertThat(source.list(ORDERS)).anyMatch(order -> order.has("doubled"));
      pipeline.run().waitUntilFinish();
    }
    assertThat(OUTAGE).isFalse();
    assertEachDoubledOnce();
  }

  @Test
  void anEntityThatFailsIsReportedAndByDefaultFailsThePipelineAtItsEnd() {
    RunJob job =
        KindredIO.run(
            sourceUrl,
            stores -> Job.delete("purge", ORDERS.filter(order -> 1 / (order.key().id() - 7) < 2)));
    Pipeline strict = pipeline();
    strict.apply(job);
    assertThatThrownBy(() -> strict.run().waitUntilFinish())
        .hasStackTraceContaining("The job is incomplete")
        .hasStackTraceContaining("Order:7");
    assertThat(source.list(ORDERS)).extracting(Entity::key).containsExactly(Key.of("Order", 7));

    Pipeline lenient = pipeline();
    PAssert.that(lenient.apply(job.allowingFailures()).apply(Keys.create()))
        .containsInAnyOrder(Key.of("Order", 7));
    lenient.run().waitUntilFinish();
  }

  @Test
  void lanesShareTheRate() {
    VISITS.clear();
    Pipeline pipeline = pipeline();
    pipeline.apply(
        KindredIO.run(
                sourceUrl,
                stores -> Job.forEach("visit", ORDERS, order -> VISITS.add(System.nanoTime())))
            .withLanes(2)
            .withRate(Rate.perSecond(100)));
    pipeline.run().waitUntilFinish();
    LongSummaryStatistics times = VISITS.stream().mapToLong(time -> time).summaryStatistics();
    assertThat(times.getCount()).isEqualTo(200);
    // A lane has 100 entities at 50 a second, and pays for all but its last batch of 25.
    assertThat(Duration.ofNanos(times.getMax() - times.getMin()))
        .isGreaterThan(Duration.ofSeconds(1));
  }

  @Test
  void refusesWhatARepeatedBundleOrASecondWorkerWouldGetWrong() {
    assertThatThrownBy(() -> KindredIO.write("mem:")).isInstanceOf(InvalidInputException.class);
    Pipeline pipeline = pipeline();
    pipeline
        .apply(Create.of(1))
        .apply(
            MapElements.into(TypeDescriptor.of(Entity.class))
                .via(n -> Entity.builder(Key.incomplete("Order")).build()))
        .apply(KindredIO.write(targetUrl));
    assertThatThrownBy(() -> pipeline.run().waitUntilFinish())
        .hasStackTraceContaining("incomplete key");
    assertThat(target.count(ORDERS)).isZero();
  }
}
