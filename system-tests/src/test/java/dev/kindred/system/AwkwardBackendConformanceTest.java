package dev.kindred.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import dev.kindred.inmemory.InMemoryBackend;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import dev.kindred.spi.Row;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.Traits;
import java.util.List;

/** The suite must pass for a backend that takes every liberty that the SPI allows. */
class AwkwardBackendConformanceTest extends Conformance {
  private static final Traits TRAITS =
      Traits.defaults().lookupKeys(10).writeKeys(3).writeBytes(1_000).parallelism(4);

  @Override
  protected Storage newStorage() {
    return Storage.of(new Awkward(new InMemoryBackend()));
  }

  private static final class Awkward extends ForwardingBackend {
    private static final int MOST = 7;

    Awkward(Backend delegate) {
      super(delegate);
    }

    @Override
    public Traits traits() {
      return TRAITS;
    }

    @Override
    public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
      assertThat(keys).hasSizeBetween(1, traits().lookupKeys()).doesNotHaveDuplicates();
      int answered = Math.min(keys.size(), MOST);
      return new Lookup(
          super.lookup(keys.subList(0, answered), consistency, call).found(),
          keys.subList(answered, keys.size()));
    }

    @Override
    public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
      assertThat(mutations)
          .hasSizeBetween(1, traits().writeKeys())
          .extracting(Mutation::key)
          .doesNotHaveDuplicates();
      return super.write(mutations, catalog, call);
    }

    @Override
    public ScanResult scan(Scan scan, Call call) {
      assertThat(scan.isEmpty()).isFalse();
      ScanResult result = super.scan(scan, call);
      List<Row> rows = result.rows().stream().limit(MOST).map(row -> weaken(row, scan)).toList();
      return rows.isEmpty()
          ? result
          : ScanResult.stoppedAt(rows, rows.get(rows.size() - 1).position());
    }

    /** Gives only the key where that is allowed, and otherwise vouches for nothing. */
    private static Row weaken(Row row, Scan scan) {
      return scan.isKeysOnly() && row.sole()
          ? new Row(
              Entity.builder(row.entity().key()).build(), Version.ABSENT, row.position(), true)
          : new Row(row.entity(), row.version(), row.position(), false);
    }

    @Override
    public List<Key> split(KindName kind, int parts, Call call) {
      return List.of();
    }
  }
}
