package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Patch;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.StoreOptions;
import dev.kindred.Version;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Range;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import dev.kindred.spi.support.ReadOnlyBackend;
import dev.kindred.spi.support.Reads;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.Semaphore;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The probes that serve every backend, each against a backend that breaks its assumption. */
class CheckTest extends CliTestBase {
  static final Schema SCHEMA =
      Schema.of(Index.on("Order").equalTo("status").desc("at").asc("total").reversible());

  static final Entity ORDER = Entity.builder(Key.of("Order", 1)).set("status", "open").build();

  private Map<Key, Version> before = Map.of();

  @BeforeEach
  void fill() {
    // A move waits out the lease.
    fill(cli, StoreOptions.defaults().catalogLease(Duration.ofMillis(100), Duration.ofMillis(900)));
    before = everything(cli);
  }

  static void fill(Cli cli) {
    fill(cli, StoreOptions.defaults());
  }

  private static void fill(Cli cli, StoreOptions options) {
    try (Store store = Store.open(cli.url(), SCHEMA, options)) {
      store.applySchema();
      store.put(ORDER);
    }
  }

  /** The version of every entity and record, and an absent one for each kind that is listed. */
  static Map<Key, Version> everything(Cli cli) {
    Map<Key, Version> found = new HashMap<>();
    Call call = Call.within(Duration.ofMinutes(1));
    try (Backend backend = Backend.open(cli.url())) {
      for (KindName kind : Reads.retrying(call, () -> backend.kinds(call))) {
        found.put(Key.of(kind.kind(), "listed").inNamespace(kind.namespace()), Version.ABSENT);
        Reads.retrying(call, () -> backend.scan(Range.ofKeys(kind).scan(), call))
            .rows()
            .forEach(row -> found.put(row.entity().key(), row.version()));
      }
    }
    return found;
  }

  @Test
  void aSoundStorePassesAndIsLeftAsItWas() {
    Cli.Result result = cli.run("check").succeeded();
    assertThat(result.out()).doesNotContain("FAILED", "untested").contains("held      snapshot");
    assertThat(result.err()).contains("0 failed", "The scratch namespace is gone.");
    assertThat(everything(cli)).isEqualTo(before);
    assertThat(cli.out("check", "--light")).contains("untested  large-write", "--only large-write");
    assertThat(new Cli(folder, "mem:").out("check")).doesNotContain("FAILED");
  }

  @Test
  void badInputIsRefusedAndNoStoreIsCreated() {
    cli.run("check", "--only", "nothing").failed(Exit.BAD_INPUT, "no probe", "atomic");
    cli.run("check", "--namespace", "shop").failed(Exit.BAD_INPUT, "its own namespace");
    cli.run("check", "--remove", "shop").failed(Exit.BAD_INPUT, "not the namespace of a check");
    cli.run("check", "--timeout", "0").failed(Exit.BAD_INPUT, "at least 1");
    assertThat(cli.other("typo.db").run("check").failed(Exit.DIFFERENT, "1 failed").out())
        .contains("FAILED    read");
    assertThat(folder.resolve("typo.db")).doesNotExist();
  }

  @Test
  void aStoreThatIsBeingMovedIsRefused() {
    Cli target = cli.other("target.db");
    cli.out("migrate", "start", "--to", target.url());
    cli.run("check").failed(Exit.BAD_INPUT, "part of a move");
    target.run("check").failed(Exit.BAD_INPUT, "part of a move");
    for (String step : List.of("backfill", "verify")) {
      cli.out("migrate", step, "--to", target.url());
    }
    cli.out("migrate", "cutover", "--to", target.url(), "--yes");
    cli.out("migrate", "finish", "--to", target.url(), "--yes");
    target.out("check", "--only", "values");
  }

  static Stream<Arguments> faults() {
    return Stream.of(
        fault("read", "denied", CheckTest::refusingLookups),
        fault(
            "write",
            "denied",
            writes(all -> all.get(0) instanceof Mutation.Delete ? refuse() : all)),
        fault(
            "values", "[nul]", puts(e -> e.has("nul") ? e.toBuilder().set("nul", "a").build() : e)),
        fault(
            "large-write", "denied", writes(all -> all.get(0).bytes() > 900_000 ? refuse() : all)),
        fault("large-reads", "denied", commits(all -> all.size() > 10 ? refuse() : all)),
        fault("mode", "denied", commits(all -> all.size() > 25 ? refuse() : all)),
        fault(
            "atomic",
            "had changed",
            commits(all -> all.stream().filter(Mutation::writes).toList())),
        fault("isolation", "Both", commits(all -> all.stream().filter(Mutation::writes).toList())),
        fault("batch", "overwrote", CheckTest::committingLate),
        fault("patch", "not as the patch", CheckTest::ignoringMasks),
        fault("key-order", "another order", scans((scan, rows) -> without(rows, "a\0"))),
        fault("descending", "another order", scans((scan, rows) -> without(rows, "rank4"))),
        fault("indexes", "Order", scans((scan, rows) -> scan.isBackward() ? refuse() : rows)),
        fault(
            "indexes",
            "Order",
            scans((scan, rows) -> scan.range().fixed().size() > 1 ? refuse() : rows)),
        fault(
            "count",
            "4 of 3",
            real ->
                new ForwardingBackend(real) {
                  @Override
                  public OptionalLong count(Scan scan, Call call) {
                    return OptionalLong.of(4);
                  }
                }),
        fault(
            "snapshot",
            "a later write",
            real ->
                new ForwardingBackend(real) {
                  @Override
                  public Optional<Backend> snapshot(Call call) {
                    return Optional.of(
                        new ReadOnlyBackend(real) {
                          @Override
                          public void close() {}
                        });
                  }
                }));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("faults")
  void eachProbeFindsItsFault(String probe, String said, UnaryOperator<Backend> broken) {
    Cli.Result result = HookedProvider.hook(cli, broken).run("check", "--only", probe);
    assertThat(result.failed(Exit.DIFFERENT, "1 failed").out())
        .contains("FAILED    " + probe, said);
    assertThat(everything(cli)).isEqualTo(before);
  }

  @Test
  void transactionsThatTurnEachOtherAwayAreNoFailure() {
    Cli busy = answering(Outcome.notApplied(null));
    assertThat(busy.out("check", "--only", "shared-reads")).contains("20 of 20 were turned away");
    assertThat(cli.out("check", "--only", "shared-reads")).contains("None of 20");
  }

  @Test
  void aProbeWithoutAnAnswerProvesNothing() {
    Cli.Result result = answering(Outcome.unknown(null)).run("check", "--only", "mode,values");
    assertThat(result.failed(Exit.UNAVAILABLE, "1 untested").out())
        .contains("untested  mode", "held      values");
  }

  @Test
  void anInterruptOrABugLeavesNothing() {
    UnaryOperator<Backend> interrupting =
        commits(
            all -> {
              Thread.currentThread().interrupt();
              return all;
            });
    Cli.Result result = HookedProvider.hook(cli, interrupting).run("check");
    assertThat(Thread.interrupted()).isTrue();
    assertThat(result.failed(Exit.UNAVAILABLE, "is gone").out())
        .contains("values")
        .doesNotContain("atomic");
    assertThat(everything(cli)).isEqualTo(before);

    Cli crashing = HookedProvider.hook(cli, commits(all -> List.of(all.get(-1))));
    assertThat(crashing.run("check").code()).isEqualTo(Exit.FAILED);
    assertThat(everything(cli)).isEqualTo(before);
  }

  @Test
  void whatCouldNotBeRemovedIsNamedAndStaysOutOfBackups() {
    Cli stuck =
        HookedProvider.hook(
            cli,
            writes(
                all ->
                    all.get(0) instanceof Mutation.Delete
                            && all.get(0).key().name().equals("values")
                        ? refuse()
                        : all));
    String said = stuck.run("check", "--only", "values").failed(Exit.FAILED, "--remove").err();
    assertThat(everything(cli)).isNotEqualTo(before);
    assertThat(cli.out("backup", "-")).doesNotContain("KindredCheck");
    cli.out("check", "--remove", said.replaceAll("(?s).*--remove (\\S+).*", "$1"));
    assertThat(everything(cli)).isEqualTo(before);
  }

  private static Arguments fault(String probe, String said, UnaryOperator<Backend> broken) {
    return Arguments.of(probe, said, broken);
  }

  private static <T> List<T> refuse() {
    throw new StoreException("denied");
  }

  private static Backend refusingLookups(Backend real) {
    return new ForwardingBackend(real) {
      @Override
      public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
        throw new StoreException("denied");
      }
    };
  }

  private Cli answering(Outcome outcome) {
    return HookedProvider.hook(
        cli,
        real ->
            new ForwardingBackend(real) {
              @Override
              public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
                return outcome;
              }
            });
  }

  private static UnaryOperator<Backend> commits(UnaryOperator<List<Mutation>> change) {
    return real ->
        new ForwardingBackend(real) {
          @Override
          public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
            return real.commit(change.apply(mutations), catalog, call);
          }
        };
  }

  /** Changes batches and commits alike. */
  private static UnaryOperator<Backend> writes(UnaryOperator<List<Mutation>> change) {
    return real ->
        new ForwardingBackend(commits(change).apply(real)) {
          @Override
          public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
            return real.write(change.apply(mutations), catalog, call);
          }
        };
  }

  private static UnaryOperator<Backend> puts(UnaryOperator<Entity> change) {
    return writes(
        all ->
            all.stream()
                .map(
                    m ->
                        m instanceof Mutation.Put p
                            ? Catalog.EMPTY.put(change.apply(p.entity()))
                            : m)
                .toList());
  }

  private static UnaryOperator<Backend> scans(BiFunction<Scan, List<Row>, List<Row>> change) {
    return real ->
        new ForwardingBackend(real) {
          @Override
          public ScanResult scan(Scan scan, Call call) {
            ScanResult result = real.scan(scan, call);
            // The scan of the whole kind, for its removal, is left alone.
            return scan.range().index() == null && scan.range().ancestor() == null
                ? result
                : new ScanResult(change.apply(scan, result.rows()), result.resumeAfter());
          }
        };
  }

  private static List<Row> without(List<Row> rows, String name) {
    return rows.stream().filter(row -> !row.entity().key().name().equals(name)).toList();
  }

  /** A commit waits for a batch of two, and then applies without its conditions. */
  private static Backend committingLate(Backend real) {
    Semaphore batches = new Semaphore(0);
    return new ForwardingBackend(real) {
      @Override
      public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
        List<Outcome> outcomes = real.write(mutations, catalog, call);
        batches.release(mutations.size() == 2 ? 1 : 0);
        return outcomes;
      }

      @Override
      public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
        batches.acquireUninterruptibly();
        return real.commit(mutations.stream().map(m -> m.expecting(null)).toList(), catalog, call);
      }
    };
  }

  private static Backend ignoringMasks(Backend real) {
    Backend erasing =
        commits(
                all -> {
                  Patch patch = ((Mutation.Update) all.get(0)).patch();
                  return List.of(Catalog.EMPTY.put(patch.values().withKey(patch.key())));
                })
            .apply(real);
    return new ForwardingBackend(erasing) {
      @Override
      public Traits traits() {
        return real.traits().patches(true);
      }
    };
  }
}
