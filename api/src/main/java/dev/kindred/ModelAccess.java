package dev.kindred;

import dev.kindred.internal.mapping.ClassMapper;
import dev.kindred.internal.query.QueryRun;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.EntityLayout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Hands this package's hidden members to {@link Access#MODEL}. */
final class ModelAccess implements Access {
  @Override
  public EntityLayout layout(Entity entity) {
    return entity.layout();
  }

  @Override
  public @Nullable Object valueAt(Entity entity, int position) {
    return entity.valueAt(position);
  }

  @Override
  public Entity entity(@Nullable Key key, EntityLayout layout, @Nullable Object[] values) {
    return Entity.create(key, layout, values, false);
  }

  @Override
  public Entity asPartial(Entity entity) {
    return entity.asPartial();
  }

  @Override
  public Entity.Builder embeddedMap() {
    return Entity.embeddedMap();
  }

  @Override
  public Version hinted(String token, Object hint) {
    return new Version(token, hint);
  }

  @Override
  public @Nullable Object hint(Version version) {
    return version.hint();
  }

  @Override
  public void count(Usage usage, long requests, long reads, long writes, long retries) {
    usage.add(requests, reads, writes, retries);
  }

  @Override
  public Query mappedBy(Query query, Mapper<?> mapper) {
    return query.mappedBy((ClassMapper<?>) mapper);
  }

  @Override
  public @Nullable Mapper<?> mapperOf(Query branch) {
    return branch.mapper();
  }

  @Override
  public @Nullable Class<?> classOf(Index index) {
    return index.declaringClass();
  }

  @Override
  public Query withDefaultNamespace(Query query, String namespace) {
    return query.withDefaultNamespace(namespace);
  }

  @Override
  public List<PatchStep> stepsOf(Patch patch) {
    return patch.steps();
  }

  @Override
  public List<Index> missingIndexes(Query query, Schema schema) {
    return QueryRun.missingIndexes(query, schema);
  }
}
