package dev.kindred.datastore;

import static java.util.Map.entry;

import com.google.cloud.Timestamp;
import com.google.cloud.datastore.LatLng;
import com.googlecode.objectify.ObjectifyFactory;
import com.googlecode.objectify.Ref;
import com.googlecode.objectify.impl.Path;
import com.googlecode.objectify.impl.translate.CreateContext;
import com.googlecode.objectify.impl.translate.TranslatorFactory;
import com.googlecode.objectify.impl.translate.Translators;
import com.googlecode.objectify.impl.translate.TypeKey;
import dev.kindred.Converter;
import dev.kindred.GeoPoint;
import dev.kindred.Key;
import dev.kindred.MappingException;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.net.MalformedURLException;
import java.net.URL;
import java.time.Instant;
import java.util.Collection;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stored forms of the value types that Objectify knows without a translator of the user's. */
final class ObjectifyValues {
  /** Classes of the JDK that both libraries store alike. */
  private static final Set<Class<?>> ALIKE =
      Set.of(
          String.class,
          Boolean.class,
          Byte.class,
          Short.class,
          Integer.class,
          Long.class,
          Float.class,
          Double.class,
          Date.class,
          Instant.class,
          Optional.class);

  private final ObjectifyFactory factory;
  private final Map<Class<?>, Converter<?, ?>> converters;

  ObjectifyValues(ObjectifyFactory factory) {
    this.factory = factory;
    DatastoreKeys keys = DatastoreKeys.of(factory.datastore());
    converters =
        Map.ofEntries(
            form(com.google.cloud.datastore.Key.class, Key.class, keys::fromNative, keys::toNative),
            form(
                com.googlecode.objectify.Key.class,
                Key.class,
                key -> keys.fromNative(key.getRaw()),
                key -> com.googlecode.objectify.Key.create(keys.toNative(key))),
            form(
                Ref.class,
                Key.class,
                ref -> keys.fromNative(ref.key().getRaw()),
                key -> factory.ref(com.googlecode.objectify.Key.create(keys.toNative(key)))),
            form(
                Timestamp.class,
                Instant.class,
                time -> Instant.ofEpochSecond(time.getSeconds(), time.getNanos()),
                time -> Timestamp.ofTimeSecondsAndNanos(time.getEpochSecond(), time.getNano())),
            form(java.sql.Date.class, Date.class, date -> date, ObjectifyValues::toSqlDate),
            form(
                com.google.cloud.datastore.Blob.class,
                byte[].class,
                com.google.cloud.datastore.Blob::toByteArray,
                com.google.cloud.datastore.Blob::copyFrom),
            form(
                LatLng.class,
                GeoPoint.class,
                point -> new GeoPoint(point.getLatitude(), point.getLongitude()),
                point -> LatLng.of(point.latitude(), point.longitude())),
            form(TimeZone.class, String.class, TimeZone::getID, TimeZone::getTimeZone),
            form(URL.class, String.class, URL::toString, ObjectifyValues::toUrl));
  }

  boolean isKnown(Class<?> type) {
    return converters.containsKey(type);
  }

  /** Refuses a class whose form only the application's own translator knows. */
  Optional<Converter<?, ?>> converter(Class<?> type) {
    Converter<?, ?> converter = converters.get(type);
    boolean alike =
        ALIKE.contains(type)
            || type.isEnum()
            || Collection.class.isAssignableFrom(type)
            || Map.class.isAssignableFrom(type);
    boolean foreign =
        Stream.of("java.", "com.google.cloud.", "com.googlecode.objectify.")
            .anyMatch(type.getName()::startsWith);
    if (type == LinkedHashMap.class) {
      throw new MappingException(
          "Objectify does not store the order of a LinkedHashMap. Declare the field as a Map.");
    } else if ((converter == null && foreign && !alike) || isTranslated(type, new Annotation[0])) {
      throw new MappingException(
          "Objectify has no fixed stored form for "
              + type.getName()
              + ". Give the profile the form that your translator uses, with withConverter.");
    }
    return Optional.ofNullable(converter);
  }

  /** Whether a translator that the application added to the factory takes a type. */
  @SuppressWarnings({"unchecked", "rawtypes"})
  boolean isTranslated(Type type, Annotation[] annotations) {
    Set<Class<?>> standard =
        factoriesOf(new Translators(factory)).map(Object::getClass).collect(Collectors.toSet());
    return (type instanceof Class || type instanceof ParameterizedType)
        && factoriesOf(factory.getTranslators())
            .filter(added -> !standard.contains(added.getClass()))
            .anyMatch(
                added ->
                    added.create(
                            new TypeKey(type, annotations), new CreateContext(factory), Path.root())
                        != null);
  }

  /** Objectify has no public list of them. */
  private static Stream<TranslatorFactory<?, ?>> factoriesOf(Translators translators) {
    try {
      Field list = Translators.class.getDeclaredField("translatorFactories");
      list.setAccessible(true);
      return ((List<?>) list.get(translators)).stream().map(each -> (TranslatorFactory<?, ?>) each);
    } catch (ReflectiveOperationException e) {
      throw new MappingException(
          "The translators of this version of Objectify cannot be read. Use Objectify 6.", e);
    }
  }

  private static <J, S> Map.Entry<Class<?>, Converter<?, ?>> form(
      Class<J> type, Class<S> stored, Function<J, S> save, Function<S, J> load) {
    return entry(type, Converter.of(stored, save, load));
  }

  @SuppressWarnings("JavaUtilDate")
  private static java.sql.Date toSqlDate(Date date) {
    return new java.sql.Date(date.getTime());
  }

  private static URL toUrl(String text) {
    try {
      return new URL(text);
    } catch (MalformedURLException e) {
      throw new IllegalArgumentException("Not a URL", e);
    }
  }
}
