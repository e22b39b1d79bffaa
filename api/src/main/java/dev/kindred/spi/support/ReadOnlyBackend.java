package dev.kindred.spi.support;

import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Schema;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.Outcome;
import java.util.List;
import java.util.Optional;

/** Passes on reads and refuses all else: the base of a {@link Backend#snapshot}. */
public class ReadOnlyBackend extends ForwardingBackend {
  public ReadOnlyBackend(Backend delegate) {
    super(delegate);
  }

  @Override
  public final void prepare(Schema schema, Call call) {
    throw refusal();
  }

  @Override
  public final Outcome commit(List<Mutation> mutations, Catalog catalog, Call call) {
    throw refusal();
  }

  @Override
  public final List<Outcome> write(List<Mutation> mutations, Catalog catalog, Call call) {
    throw refusal();
  }

  @Override
  public final List<Outcome> reindex(List<Mutation> mutations, Catalog catalog, Call call) {
    throw refusal();
  }

  @Override
  public final void reserveIds(List<Key> keys, Call call) {
    throw refusal();
  }

  @Override
  public final void dropIndex(Index index, Call call) {
    throw refusal();
  }

  @Override
  public final long sweep(Catalog catalog, Call call) {
    throw refusal();
  }

  @Override
  public final Optional<Backend> snapshot(Call call) {
    return Optional.empty();
  }

  private static InvalidInputException refusal() {
    return new InvalidInputException(
        "A snapshot can only be read. Write to the store that it was taken from.");
  }
}
