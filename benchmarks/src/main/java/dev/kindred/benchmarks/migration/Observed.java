package dev.kindred.benchmarks.migration;

import dev.kindred.Key;
import dev.kindred.Usage;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.util.List;

/** A backend whose lookups and writes are counted, those made in the background too. */
final class Observed extends ForwardingBackend {
  private final Usage usage;

  Observed(Backend backend, Usage usage) {
    super(backend);
    this.usage = usage;
  }

  private Call send(Call call) {
    return Call.within(call.remaining(), usage);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    return super.lookup(keys, consistency, send(call));
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return super.commit(mutations, catalog, send(call));
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return super.write(mutations, catalog, send(call));
  }
}
