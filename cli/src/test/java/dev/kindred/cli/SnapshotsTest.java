package dev.kindred.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Store;
import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Backups and copies of a store in which money moves from one kind to another before each scan. */
class SnapshotsTest extends CliTestBase {
  private static final int ACCOUNTS = 3;

  private String file;
  private Cli target;

  @BeforeEach
  void fill() {
    file = folder.resolve("backup.jsonl").toString();
    target = cli.other("target.db");
    try (Store store = cli.open()) {
      store.applySchema();
      for (int id = 1; id <= ACCOUNTS; id++) {
        store.putAll(List.of(account("Checking", id, 100), account("Savings", id, 100)));
      }
    }
  }

  @Test
  void aBackupDuringTransfersHasTheRightSum() {
    assertThat(busy(Integer.MAX_VALUE).run("backup", file).succeeded().err())
        .contains("as a snapshot");
    assertThat(target.run("restore", file).succeeded().err()).doesNotContain("not a snapshot");
    assertThat(sum(target)).isEqualTo(600);
    assertThat(cli.column("Savings", "cents")).as("the source has moved on").doesNotContain(100L);
  }

  @Test
  void aCopyDuringTransfersHasTheRightSum() {
    busy(Integer.MAX_VALUE).out("copy", "--to", target.url(), "--snapshot");
    assertThat(sum(target)).isEqualTo(600);
  }

  @Test
  void withoutASnapshotTheOutputTheArchiveAndRestoreSaySo() {
    Cli source = busy(-1);
    source.run("backup", file, "--snapshot").failed(Exit.FAILED, "has no snapshots");
    source.run("copy", "--to", target.url(), "--snapshot").failed(Exit.FAILED, "has no snapshots");
    assertThat(Path.of(file)).doesNotExist();
    assertSaysThatItIsNoSnapshot(source);
    assertThat(sum(target)).isNotEqualTo(600);
  }

  @Test
  void aSnapshotCanBeDeclined() {
    assertThat(cli.run("backup", file, "--no-snapshot").succeeded().err())
        .contains("not a snapshot");
  }

  @Test
  void pastItsWindowTheRestIsReadLiveWithEachEntityOnce() {
    for (int scans = 1; scans < 6; scans++) {
      busy(scans).run("backup", file, "-y", "--snapshot").failed(Exit.FAILED, "too old");
      assertSaysThatItIsNoSnapshot(busy(scans));
    }
  }

  private void assertSaysThatItIsNoSnapshot(Cli source) {
    assertThat(source.run("backup", file, "-y").succeeded().err())
        .contains("6 entities", "not a snapshot");
    assertThat(Path.of(file)).content().contains("\"snapshot\":false");
    assertThat(target.run("restore", file, "-y").succeeded().err())
        .contains("6 entities", "not a snapshot");
    assertThat(source.run("copy", "--to", target.url(), "-y").succeeded().err())
        .contains("6 entities", "not a snapshot");
  }

  /** The store with transfers going on, whose snapshots last for so many scans; -1 for none. */
  private Cli busy(int scans) {
    return HookedProvider.hook(cli, backend -> new Busy(backend, Integer.MAX_VALUE, scans));
  }

  private final class Busy extends ForwardingBackend {
    private final int snapshotScans;
    private int scansLeft;

    Busy(Backend backend, int scans, int snapshotScans) {
      super(backend);
      this.scansLeft = scans;
      this.snapshotScans = snapshotScans;
    }

    @Override
    public Optional<Backend> snapshot(Call call) {
      return snapshotScans < 0
          ? Optional.empty()
          : super.snapshot(call).map(view -> new Busy(view, snapshotScans, -1));
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      if (scansLeft-- <= 0) {
        throw new StoreException("The snapshot is too old");
      }
      try (Store store = cli.open()) {
        long cents = store.get(Key.of("Checking", 1)).orElseThrow().getLong("cents") - 1;
        for (int id = 1; id <= ACCOUNTS; id++) {
          store.putAll(
              List.of(account("Checking", id, cents), account("Savings", id, 200 - cents)));
        }
      }
      return super.scan(scan.batch(scan.after(), 1), call);
    }
  }

  private static Entity account(String kind, long id, long cents) {
    return Entity.builder(Key.of(kind, id)).set("cents", cents).build();
  }

  private static long sum(Cli store) {
    return Stream.of("Checking", "Savings")
        .flatMap(kind -> store.all(kind).stream())
        .mapToLong(account -> account.getLong("cents"))
        .sum();
  }
}
