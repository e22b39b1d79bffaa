package dev.kindred.spi;

import dev.kindred.Index;
import dev.kindred.Key;
import dev.kindred.Schema;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/**
 * The base of a decorator: passes every call on to another backend. Only {@link #fill} is not
 * passed on, so that a decorator sees it as a {@link #reindex}.
 */
public abstract class ForwardingBackend implements Backend {
  private final Backend delegate;

  protected ForwardingBackend(Backend delegate) {
    this.delegate = delegate;
  }

  protected final Backend delegate() {
    return delegate;
  }

  @Override
  public Traits traits() {
    return delegate.traits();
  }

  @Override
  public void prepare(Schema schema, Call call) {
    delegate.prepare(schema, call);
  }

  @Override
  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
    return delegate.lookup(keys, consistency, call);
  }

  @Override
  public Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    return delegate.commit(mutations, catalog, call);
  }

  @Override
  public List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    return delegate.write(mutations, catalog, call);
  }

  @Override
  public ScanResult scan(Scan scan, Call call) {
    return delegate.scan(scan, call);
  }

  @Override
  public OptionalLong count(Scan scan, Call call) {
    return delegate.count(scan, call);
  }

  @Override
  public Set<KindName> kinds(Call call) {
    return delegate.kinds(call);
  }

  @Override
  public List<Key> split(KindName kind, int parts, Call call) {
    return delegate.split(kind, parts, call);
  }

  @Override
  public void reserveIds(List<Key> keys, Call call) {
    delegate.reserveIds(keys, call);
  }

  @Override
  public List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    return delegate.reindex(mutations, catalog, call);
  }

  @Override
  public Optional<Backend> snapshot(Call call) {
    return delegate.snapshot(call);
  }

  @Override
  public void dropIndex(Index index, Call call) {
    delegate.dropIndex(index, call);
  }

  @Override
  public long sweep(Catalog catalog, Call call) {
    return delegate.sweep(catalog, call);
  }

  @Override
  public void close() {
    delegate.close();
  }
}
