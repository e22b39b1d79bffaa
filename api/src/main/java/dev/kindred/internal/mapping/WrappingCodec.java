package dev.kindred.internal.mapping;

import dev.kindred.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A Java type that is stored exactly as another one is. */
abstract class WrappingCodec extends Codec {
  final Codec inner;

  WrappingCodec(Codec inner) {
    this.inner = inner;
  }

  @Override
  final @Nullable ValueType storedType() {
    return inner.storedType();
  }

  @Override
  final Codec contents() {
    return inner;
  }

  @Override
  final @Nullable Object keep(@Nullable Object saved, @Nullable Object stored) {
    return inner.keep(saved, stored);
  }

  @Override
  final @Nullable Object identity(@Nullable Object stored) {
    return inner.identity(stored);
  }

  @Override
  final boolean dropsFrom(@Nullable Object stored) {
    return inner.dropsFrom(stored);
  }

  @Override
  final boolean isName() {
    return inner.isName();
  }

  @Override
  final boolean hasId() {
    return inner.hasId();
  }

  @Override
  final boolean ordered() {
    return inner.ordered();
  }

  @Override
  final List<String> formerForms() {
    return inner.formerForms();
  }
}
