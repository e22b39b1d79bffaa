package dev.kindred.patterns;

import dev.kindred.Key;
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
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** A backend that passes for a remote one, and notes each request but those for the catalog. */
final class Watched extends ForwardingBackend {
  final Queue<String> requests = new ConcurrentLinkedQueue<>();

  /** Those that have been answered. */
  final Queue<Scan> scans = new ConcurrentLinkedQueue<>();

  /** The keys looked up and the rows scanned. */
  final AtomicInteger reads = new AtomicInteger();

  /** Runs before each request, with its name. */
  volatile Consumer<String> before = request -> {};

  Watched(Backend backend) {
    super(backend);
  }

  void reset() {
    requests.clear();
    scans.clear();
    reads.set(0);
  }

  private void note(String request) {
    requests.add(request);
    before.accept(request);
  }

  @Override
  public Traits traits() {
    return super.traits().roundTrips(true).lookupKeys(1_000);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    int count = (int) keys.stream().filter(key -> !key.equals(SystemKeys.CATALOG)).count();
    if (count > 0) {
      note("lookup");
      reads.addAndGet(count);
    }
    return super.lookup(keys, consistency, call);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    note("scan");
    ScanResult result = super.scan(scan, call);
    reads.addAndGet(result.rows().size());
    scans.add(scan);
    return result;
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    note("commit");
    return super.commit(mutations, catalog, call);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    note("write");
    return super.write(mutations, catalog, call);
  }

  @Override
  public void close() {}
}
