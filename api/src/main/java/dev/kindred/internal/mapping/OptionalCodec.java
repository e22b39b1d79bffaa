package dev.kindred.internal.mapping;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An {@link Optional}, stored as its value or null. */
final class OptionalCodec extends WrappingCodec {

  OptionalCodec(Codec present) {
    super(present);
  }

  @Override
  @Nullable Object save(Object value, Saving saving) {
    return inner.saveNullable(((Optional<?>) value).orElse(null), saving);
  }

  @Override
  Object load(Object stored, Loading loading) {
    return Optional.ofNullable(inner.load(stored, loading));
  }

  @Override
  Object ofNull() {
    return Optional.empty();
  }

  @Override
  void resolve(String path, boolean indexed, List<Target> targets) {
    inner.resolve(path, indexed, targets);
  }
}
