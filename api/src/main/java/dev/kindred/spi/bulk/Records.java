package dev.kindred.spi.bulk;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Usage;
import dev.kindred.Versioned;
import dev.kindred.spi.Backend;
import dev.kindred.spi.Call;
import dev.kindred.spi.Catalog;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Mutation;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The runner's own records, each read or write under a deadline of its own. */
record Records(Backend backend, @Nullable Usage usage) {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final int PAGE = 100;

  private Call call() {
    return Call.within(TIMEOUT, usage);
  }

  @Nullable Entity get(Key key) {
    return new SystemRecords(backend).get(key, call());
  }

  @Nullable Entity update(Key key, Function<@Nullable Entity, @Nullable Entity> change) {
    return new SystemRecords(backend).update(key, change, call());
  }

  void writeAll(List<? extends Mutation> mutations) {
    new SystemRecords(backend).writeAll(mutations, Catalog.EMPTY, this::call);
  }

  /** The records of a kind, in pages that are read as they are consumed. */
  Stream<List<Entity>> pages(String kind, @Nullable Key ancestor) {
    KindName name = new KindName(SystemKeys.NAMESPACE, kind);
    RangeSource source =
        new BackendSource(backend, () -> List.of(name), ancestor, false, this::call);
    return Stream.iterate(
            source.read(KeyRange.of(name), PAGE),
            Objects::nonNull,
            batch -> batch.rest() == null ? null : source.read(batch.rest(), PAGE))
        .map(batch -> batch.rows().stream().map(Versioned::value).toList());
  }
}
