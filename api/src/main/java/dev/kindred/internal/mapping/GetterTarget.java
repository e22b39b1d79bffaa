package dev.kindred.internal.mapping;

import static java.util.Objects.requireNonNull;

import dev.kindred.Getter;
import dev.kindred.MappingException;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodType;
import java.lang.invoke.SerializedLambda;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Getter} refers to.
 *
 * @param owner the class that the reference names
 * @param name the name of a method, or of a Kotlin property
 */
record GetterTarget(Class<?> owner, String name) {
  /** Kotlin passes its reference to a property in the one field of a wrapper. */
  private static final ClassValue<Optional<MethodHandle>> WRAPPED =
      new ClassValue<>() {
        @Override
        protected Optional<MethodHandle> computeValue(Class<?> type) {
          return Stream.of(type.getDeclaredFields())
              .filter(field -> field.getType().getName().startsWith("kotlin."))
              .findFirst()
              .map(Members::getter);
        }
      };

  /** A class that only getters with the same target have. */
  static Class<?> identity(Getter<?, ?> getter) {
    return unwrap(getter).getClass();
  }

  private static Object unwrap(Getter<?, ?> getter) {
    Optional<MethodHandle> wrapped = WRAPPED.get(getter.getClass());
    return wrapped.isEmpty() ? getter : requireNonNull(Members.get(wrapped.get(), getter));
  }

  static GetterTarget of(Getter<?, ?> getter) {
    Object reference = unwrap(getter);
    try {
      if (reference != getter) {
        Object owner = Members.call(Members.call(reference, "getOwner"), "getJClass");
        return new GetterTarget((Class<?>) owner, (String) Members.call(reference, "getName"));
      }
      SerializedLambda lambda = describe(getter);
      if (lambda != null
          && lambda.getCapturedArgCount() == 0
          && lambda.getImplMethodKind() != MethodHandleInfo.REF_invokeStatic) {
        MethodType type =
            MethodType.fromMethodDescriptorString(
                lambda.getInstantiatedMethodType(), getter.getClass().getClassLoader());
        return new GetterTarget(type.parameterType(0), lambda.getImplMethodName());
      }
    } catch (IOException | Misfit e) {
      throw notAReference(e);
    }
    throw notAReference(null);
  }

  /** A method reference describes itself only to a stream that serializes it. */
  private static @Nullable SerializedLambda describe(Getter<?, ?> getter) throws IOException {
    @Nullable SerializedLambda[] described = new SerializedLambda[1];
    try (ObjectOutputStream nowhere =
        new ObjectOutputStream(OutputStream.nullOutputStream()) {
          {
            enableReplaceObject(true);
          }

          @Override
          protected @Nullable Object replaceObject(Object object) {
            described[0] = object instanceof SerializedLambda lambda ? lambda : null;
            return null;
          }
        }) {
      nowhere.writeObject(getter);
    }
    return described[0];
  }

  private static MappingException notAReference(@Nullable Throwable cause) {
    return new MappingException(
        "A field is named by a reference to its getter, such as Ticket::status, and not by a lambda."
            + " If it has no getter, give its name as a string.",
        cause);
  }
}
