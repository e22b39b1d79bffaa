package dev.kindred.benchmarks.application;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Store;
import dev.kindred.benchmarks.dynamodb.LocalClient;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.TestServers;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

class ApplicationTest {
  private static void live(Tracker tracker) {
    Day day = new Day(1);
    tracker.importAll(day.backlog());
    day.actions().forEach(action -> action.run().accept(tracker));
    day.check(tracker);
  }

  @Test
  void kindredGivesTheResultsOfTheModel() {
    try (Store store = Store.open("mem:", KindredTracker.schema(index -> index))) {
      assertThatCode(() -> live(new KindredTracker(store))).doesNotThrowAnyException();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"edit", "comment", "countView"})
  void aTrackerThatSkipsAWriteIsCaught(String skipped) {
    Tracker whole = new Model();
    Tracker lazy =
        (Tracker)
            Proxy.newProxyInstance(
                Tracker.class.getClassLoader(),
                new Class<?>[] {Tracker.class},
                (proxy, method, arguments) ->
                    method.getName().equals(skipped) ? null : method.invoke(whole, arguments));
    assertThatThrownBy(() -> live(lazy)).hasMessageStartingWith("Expected");
  }

  @Test
  void theMeterBillsIndexesTransactionsAndCountsByDynamoDbsRules() throws Exception {
    URI server = TestServers.dynalite().endpoint();
    try (FaultProxy proxy = FaultProxy.http(server);
        DynamoDbClient client = LocalClient.on(proxy.port())) {
      Tracker tracker = new EnhancedTracker(client);
      Meter meter = new DynamoDbMeter(server, EnhancedTracker.TABLE);
      proxy.onAny().always(meter);

      // An item of 5 W and 2 R, in the table and in two GSIs.
      tracker.open(
          new Issue("a", "p", Issue.OPEN, "ann", Instant.EPOCH, "t", "x".repeat(4_500), 0, 0));
      assertThat(meter.writes.sumThenReset()).isEqualTo(3 * 5);
      tracker.assign("a", "bob");
      assertThat(meter.writes.sumThenReset()).isEqualTo(4 * 5);
      tracker.comment("a", "c", "short");
      assertThat(meter.writes.sumThenReset()).isEqualTo(2 * 5 + 2 * 5 + 2);
      tracker.view("a");
      assertThat(meter.reads.sumThenReset()).isEqualTo(2);
      tracker.list("p");
      assertThat(meter.reads.sumThenReset()).isEqualTo(1 + 1);
    }
  }
}
