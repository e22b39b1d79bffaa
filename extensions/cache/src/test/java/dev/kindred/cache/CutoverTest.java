package dev.kindred.cache;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.conformance.Storage;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.migration.KindGroup;
import dev.kindred.migration.MigratingBackend;
import dev.kindred.migration.Migration;
import dev.kindred.migration.MigrationOptions;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.support.Reads;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.time.Duration;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CutoverTest extends Fleet {
  @RegisterExtension static final TestServer REDIS = TestServers.redis();

  private final Storage source = Storage.of(storage);
  private final Storage target = Storage.of(new InMemoryBackend());

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void getsStayFreshAndCachedThroughACutoverAndARollback(boolean allKinds) {
    StoreOptions brief =
        StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofMillis(900));
    closeLater(Store.open(source.open(), Schema.of(), brief)).applySchema();
    Node reader = closeLater(new Node(adapter(), brisk(REDIS.port())));
    Node writer = closeLater(new Node(adapter(), brisk(REDIS.port())));
    Migration migration =
        closeLater(
            Migration.open(
                source.open(),
                target.open(),
                MigrationOptions.defaults().readLease(Duration.ofMillis(100))));
    KindGroup group = allKinds ? KindGroup.all() : KindGroup.of("items", Node.KIND);
    writer.put(0);
    reader.awaitHit(0);
    String cacheId = cacheId();

    migration.start(group);
    migration.backfill(group.name());
    writer.put(1);
    reader.awaitHit(1);
    assertThat(migration.verify(group.name()).isClean()).isTrue();
    migration.cutover(group.name());
    assertThat(cacheId()).as("all processes keep one control record").isEqualTo(cacheId);
    reader.awaitHit(1);
    writer.put(2);
    reader.awaitHit(2);
    migration.rollback(group.name());
    reader.awaitHit(2);
    writer.put(3);
    reader.awaitHit(3);
  }

  private Backend adapter() {
    return closeLater(new MigratingBackend(source.open(), target.open()));
  }

  private String cacheId() {
    Call call = Call.within(Duration.ofMinutes(1));
    return ControlRecord.of(Reads.get(adapter(), ControlRecord.KEY, call).value()).store();
  }
}
