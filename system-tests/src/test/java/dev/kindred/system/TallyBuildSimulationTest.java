package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BulkOptions;
import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Progress;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.Pauses;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * The real build of a tally, and real writers, under a seeded schedule. Writers cut in before any
 * request of the builder or of one another, and see an old catalog for as long as a lease allows.
 * Replies get lost, and the builder crashes.
 */
class TallyBuildSimulationTest {
  private static final int SEEDS = Integer.getInteger("tally.seeds", 40);
  private static final Index PLAIN = Index.on("Order").equalTo("status");
  private static final List<String> STATUSES = List.of("open", "paid");

  /** With these the builder's waits are short, and each write asks which catalog it is to see. */
  private static final StoreOptions OPTIONS =
      StoreOptions.defaults().catalogLease(Duration.ofMillis(1), Duration.ofMillis(1));

  private enum Design {
    REAL,
    /** Writers go from asking markers straight to leaving them alone. */
    WITHOUT_THE_COUNTED_STEP,
    /** The builder does not look for the markers of deleted entities. */
    WITHOUT_THE_SECOND_PASS
  }

  @Test
  void theTallyIsExactUnderEverySchedule() {
    assertThat(seeds().filter(seed -> !new Run(seed, Design.REAL).endsExact()))
        .as("seeds that fail")
        .isEmpty();
  }

  @Test
  void aBuildWithoutTheCountedStepIsCaught() {
    assertThat(
            seeds().anyMatch(seed -> !new Run(seed, Design.WITHOUT_THE_COUNTED_STEP).endsExact()))
        .isTrue();
  }

  @Test
  void aBuildWithoutTheSecondPassIsCaught() {
    assertThat(seeds().anyMatch(seed -> !new Run(seed, Design.WITHOUT_THE_SECOND_PASS).endsExact()))
        .isTrue();
  }

  private static LongStream seeds() {
    return LongStream.rangeClosed(1, SEEDS);
  }

  private static final class Run {
    private final Backend storage = new InMemoryBackend();
    private final Random random;
    private final Design design;
    private final List<Writer> writers = List.of(new Writer(), new Writer(), new Writer());
    private volatile boolean building;
    private int depth;

    Run(long seed, Design design) {
      this.random = new Random(seed);
      this.design = design;
    }

    boolean endsExact() {
      try (Store builder = Store.open(new Builder(), Schema.of(PLAIN.tallied("cents")), OPTIONS);
          Store first = Store.open(new Client(), Schema.of(PLAIN), OPTIONS)) {
        first.applySchema();
        writers.forEach(Writer::catchUp);
        write(10);
        building = true;
        while (building) {
          try {
            builder
                .admin()
                .applySchema(
                    BulkOptions.defaults().workers(1).batchSize(4).onProgress(this::waiting));
            building = false;
          } catch (StoreException e) {
            assertThat(e).hasMessageContaining("crash");
          }
        }
        write(10);
        return STATUSES.stream()
            .map(status -> Query.of("Order").eq("status", status))
            .allMatch(query -> isExact(builder, query));
      } finally {
        writers.forEach(writer -> writer.store.close());
      }
    }

    private static boolean isExact(Store store, Query query) {
      assertThat(store.explain(query).description()).contains("tallied(");
      Query read = query.filter(entity -> true);
      return store.count(query) == store.count(read)
          && store.sum(query, "cents").equals(store.sum(read, "cents"));
    }

    /** While the builder waits out the leases, the writers hear of the change one by one. */
    private synchronized void waiting(Progress progress) {
      if (progress.step().startsWith("waiting for every process")) {
        for (Writer writer : writers) {
          writer.catchUp();
          write(6);
        }
      }
    }

    private synchronized void write(int count) {
      depth++;
      for (int i = 0; i < count; i++) {
        Key key = Key.of("Order", 1 + random.nextInt(16));
        Entity order =
            Entity.builder(key)
                .set("status", STATUSES.get(random.nextInt(2)))
                .set("cents", random.nextInt(1_000))
                .build();
        writers
            .get(random.nextInt(writers.size()))
            .store
            .write(List.of(random.nextInt(3) == 0 ? Write.delete(key) : Write.put(order)));
      }
      depth--;
    }

    /** A process on a store that has leases and no fence. */
    private class Client extends ForwardingBackend {
      Client() {
        super(storage);
      }

      @Override
      public Traits traits() {
        return super.traits().fenced(false);
      }

      @Override
      public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
        Call patient = Call.within(Duration.ofMinutes(1));
        if (!building
            || mutations.stream().allMatch(mutation -> SystemKeys.isSystem(mutation.key()))) {
          return super.commit(mutations, catalog, patient);
        }
        synchronized (Run.this) {
          Run.this.write(depth < 2 && random.nextInt(6) == 0 ? 1 : 0);
          Outcome outcome = super.commit(mutations, catalog, patient);
          return random.nextInt(20) == 0 ? Outcome.unknown(null) : outcome;
        }
      }

      @Override
      public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
        return mutations.stream().map(each -> commit(List.of(each), catalog, call)).toList();
      }

      @Override
      public void close() {}
    }

    private final class Builder extends Client {
      @Override
      public ScanResult scan(Scan scan, Call call) {
        String kind = scan.range().kind().kind();
        if (kind.equals("Order") && building) {
          synchronized (Run.this) {
            Run.this.write(random.nextInt(4) == 0 ? 1 : 0);
            if (random.nextInt(25) == 0) {
              throw new StoreException("A crash");
            }
          }
        }
        return design == Design.WITHOUT_THE_SECOND_PASS && kind.startsWith("TallyMarker")
            ? ScanResult.end(List.of())
            : super.scan(scan, call);
      }
    }

    private final class Writer extends Client {
      final Store store = Store.open(this, Schema.of(), OPTIONS);
      private volatile Versioned<Entity> seen;

      void catchUp() {
        Versioned<Entity> stored =
            Reads.get(storage, SystemKeys.CATALOG, Call.within(Duration.ofMinutes(1)));
        Catalog catalog = Catalog.fromLookup(stored);
        for (Catalog.Feature tally : catalog.features()) {
          if (design == Design.WITHOUT_THE_COUNTED_STEP
              && "COUNTED".equals(tally.settings().get("step"))) {
            Entity kept = tally.settings().toBuilder().set("step", "KEPT").build();
            catalog =
                catalog.withFeature(
                    new Catalog.Feature(
                        tally.name(), tally.id(), tally.kinds(), false, false, "", kept));
          }
        }
        seen = new Versioned<>(catalog.toEntity(), stored.version());
        Pauses.sleep(OPTIONS.catalogLease(), () -> false);
      }

      @Override
      public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
        Map<Key, Versioned<Entity>> found =
            new HashMap<>(super.lookup(keys, consistency, call).found());
        found.replace(SystemKeys.CATALOG, seen);
        return Lookup.of(found);
      }
    }
  }
}
