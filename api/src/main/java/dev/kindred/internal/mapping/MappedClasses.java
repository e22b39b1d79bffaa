package dev.kindred.internal.mapping;

import dev.kindred.Index;
import dev.kindred.MappingException;
import dev.kindred.MappingProfile;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.StoredAs;
import dev.kindred.internal.core.Scope;
import dev.kindred.spi.support.Access;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The classes that one open store maps, each checked against its schema once. Thread-safe. */
public final class MappedClasses {
  private final Schema schema;
  private final MappingProfile profile;
  private final MappedResults results;
  final Seen seen = new Seen();

  /** By what all views of a class's mapper share. */
  private final Map<QueryCheck, MappedKind> kinds = new ConcurrentHashMap<>();

  /** The name of the class that each kind is named after. */
  private final Map<String, String> namesakes = new ConcurrentHashMap<>();

  /** Refuses a schema with an index that contradicts the class it is declared on. */
  public MappedClasses(Schema schema, MappingProfile profile) {
    this.schema = schema;
    this.profile = profile;
    this.results = new MappedResults(profile);
    for (Index index : schema.indexes()) {
      Class<?> type = Access.MODEL.classOf(index);
      if (type != null) {
        ClassMapper<?> mapper = mapper(type);
        mapper.queries().checkDeclaredOnClass(index, mapper.kind());
      }
    }
  }

  public MappedResults results() {
    return results;
  }

  /** The mapper of a class, unless the schema or another class contradicts it. */
  public <T> ClassMapper<T> mapper(Class<T> type) {
    ClassMapper<T> mapper = (ClassMapper<T>) profile.mapper(type);
    kind(mapper);
    return mapper;
  }

  MappedKind kind(ClassMapper<?> mapper) {
    MappedKind known = kinds.get(mapper.queries());
    return known != null ? known : kinds.computeIfAbsent(mapper.queries(), unused -> add(mapper));
  }

  private MappedKind add(ClassMapper<?> mapper) {
    Class<?> type = mapper.type();
    MappedKind kind = new MappedKind(mapper, schema);
    if (mapper.kind().equals(type.getSimpleName()) && !type.isAnnotationPresent(StoredAs.class)) {
      String other = namesakes.computeIfAbsent(mapper.kind(), unused -> type.getName());
      if (!other.equals(type.getName())) {
        throw new MappingException(
            type.getName()
                + " and "
                + other
                + " would both be stored as kind "
                + mapper.kind()
                + ". Mark one @StoredAs: with another kind, or with this one if they are meant to share it.");
      }
    }
    return kind;
  }

  /** Refuses a query of a repository that could miss objects which an older class saved. */
  public void admit(Query query, Scope scope) {
    for (Query branch : query.branches()) {
      if (Access.MODEL.mapperOf(branch) instanceof ClassMapper<?> mapper) {
        kind(mapper).admit(branch, scope);
      }
    }
  }
}
