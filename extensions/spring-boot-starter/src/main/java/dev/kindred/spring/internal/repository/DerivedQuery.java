package dev.kindred.spring.internal.repository;

import dev.kindred.Cursor;
import dev.kindred.InvalidQueryException;
import dev.kindred.Page;
import dev.kindred.Query;
import dev.kindred.spring.internal.ThreadStores;
import java.lang.reflect.Method;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.core.ResolvableType;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.data.convert.DtoInstantiatingConverter;
import org.springframework.data.domain.Limit;
import org.springframework.data.domain.Pageable;
import org.springframework.data.mapping.model.EntityInstantiators;
import org.springframework.data.projection.ProjectionFactory;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.query.DefaultParameters;
import org.springframework.data.repository.query.Parameter;
import org.springframework.data.repository.query.ParameterAccessor;
import org.springframework.data.repository.query.ParametersParameterAccessor;
import org.springframework.data.repository.query.QueryMethod;
import org.springframework.data.repository.query.RepositoryQuery;
import org.springframework.data.repository.query.ResultProcessor;
import org.springframework.data.repository.query.ReturnedType;
import org.springframework.data.repository.query.parser.PartTree;
import org.springframework.util.Assert;
import org.springframework.util.ClassUtils;

/** A method of a repository that is run by what its name says. */
final class DerivedQuery implements RepositoryQuery {
  private static final EntityInstantiators INSTANTIATORS = new EntityInstantiators();

  private final QueryMethod method;
  private final Class<?> type;
  private final Class<?> returned;
  private final PartTree tree;
  private final Criteria criteria;
  private final ThreadStores stores;
  private final Metamodel metamodel;

  /** The position of the parameter that is a {@link Cursor}, or -1. */
  private final int cursorAt;

  /** The positions of the parameters that the conditions take. */
  private final List<Integer> operandsAt;

  /**
   * @throws IllegalArgumentException or {@link InvalidQueryException} if the method cannot be run
   */
  DerivedQuery(
      Method source,
      RepositoryMetadata repository,
      ProjectionFactory projections,
      ThreadStores stores,
      Metamodel metamodel) {
    this.method = new QueryMethod(source, repository, projections, DefaultParameters::new);
    this.type = repository.getDomainType();
    this.returned = ClassUtils.resolvePrimitiveIfNecessary(source.getReturnType());
    this.tree = new PartTree(source.getName(), type);
    this.criteria = new Criteria(type, metamodel.profile(), tree, source);
    this.stores = stores;
    this.metamodel = metamodel;
    this.cursorAt = List.of(source.getParameterTypes()).indexOf(Cursor.class);
    this.operandsAt =
        method.getParameters().getBindableParameters().stream()
            .map(Parameter::getIndex)
            .filter(index -> index != cursorAt)
            .toList();
    checkSignature(source, repository);
  }

  private void checkSignature(Method source, RepositoryMetadata repository) {
    Assert.isTrue(
        !tree.isDelete()
            || returned == Void.class
            || Number.class.isAssignableFrom(returned)
            || method.isCollectionQuery(),
        "A deleting method returns nothing, a number or a list");
    Assert.isTrue(
        operandsAt.size() == criteria.arguments(),
        "Its name asks for "
            + criteria.arguments()
            + " arguments, and it has "
            + operandsAt.size());
    Assert.isTrue(
        !tree.isDistinct()
            || tree.isCountProjection()
            || tree.isExistsProjection()
            || !(method.getParameters().hasDynamicProjection()
                || method.getResultProcessor().getReturnedType().isProjecting()),
        "No index can serve Distinct on a projection. Leave it out, and call distinct() on a Stream of records");
    Assert.isTrue(
        cursorAt < 0 || returned == Page.class, "With a Cursor it must return dev.kindred.Page");
    Assert.isTrue(
        !(returned == Page.class || method.isScrollQuery())
            || tree.isLimiting()
            || method.getParameters().hasLimitParameter()
            || method.getParameters().hasPageableParameter(),
        "It needs a size: give it a Limit parameter, or First20 or the like in its name");
    if (returned == Page.class) {
      Class<?> item =
          ResolvableType.forMethodReturnType(source, repository.getRepositoryInterface())
              .getGeneric(0)
              .toClass();
      Assert.isTrue(
          item.isAssignableFrom(type),
          "A dev.kindred.Page holds whole objects. For projections, return a Window");
    }
  }

  @Override
  public QueryMethod getQueryMethod() {
    return method;
  }

  @Override
  public @Nullable Object execute(@Nullable Object[] arguments) {
    ParameterAccessor given = new ParametersParameterAccessor(method.getParameters(), arguments);
    Loader<?> loader = new Loader<>(stores.view(), type);
    Iterator<@Nullable Object> operands =
        operandsAt.stream().<@Nullable Object>map(index -> unwrapped(arguments[index])).iterator();
    Query query = criteria.sorted(criteria.bind(loader, operands), given.getSort());
    Cursor cursor = cursorAt < 0 ? null : (Cursor) arguments[cursorAt];
    return Loader.<@Nullable Object>sortedBy(
        given.getSort(), () -> run(loader, query, given, cursor));
  }

  private static @Nullable Object unwrapped(@Nullable Object argument) {
    return argument instanceof Optional<?> optional ? optional.orElse(null) : argument;
  }

  private @Nullable Object run(
      Loader<?> loader, Query all, ParameterAccessor given, @Nullable Cursor cursor) {
    Limit limit =
        method.getParameters().hasLimitParameter() && given.getLimit().isLimited()
            ? given.getLimit()
            : tree.getResultLimit();
    Query query = limit.isLimited() ? all.limit(limit.max()) : all;
    Pageable pageable =
        method.getParameters().hasPageableParameter() ? given.getPageable() : Pageable.unpaged();
    int size =
        pageable.isPaged()
            ? pageable.getPageSize()
            : limit.isLimited() ? limit.max() : Integer.MAX_VALUE;
    if (tree.isCountProjection()) {
      return loader.count(query);
    } else if (tree.isExistsProjection()) {
      return loader.exists(query);
    } else if (tree.isDelete()
        && (returned == Void.class || Number.class.isAssignableFrom(returned))) {
      long deleted = loader.delete(query);
      return returned == Void.class ? null : deleted;
    } else if (returned == Page.class) {
      return loader.page(all, size, cursor);
    }
    return projected(
        method.isScrollQuery()
            ? loader.window(all, size, given.getScrollPosition())
            : find(loader, query, pageable),
        given);
  }

  private @Nullable Object find(Loader<?> loader, Query query, Pageable pageable) {
    if (tree.isDelete()) {
      return loader.remove(Loader.within(query, pageable, 0));
    } else if (method.isPageQuery()) {
      return loader.countedPage(query, pageable);
    } else if (method.isSliceQuery()) {
      return loader.slice(query, pageable);
    } else if (method.isStreamQuery()) {
      return loader.stream(Loader.within(query, pageable, 0));
    } else if (method.isCollectionQuery()) {
      return loader.list(Loader.within(query, pageable, 0));
    }
    return DataAccessUtils.singleResult(loader.list(query.limit(Math.min(2, query.limit()))));
  }

  /** The result with its objects as the interfaces or records that the method returns. */
  private @Nullable Object projected(@Nullable Object result, ParameterAccessor given) {
    ResultProcessor processor = method.getResultProcessor().withDynamicProjection(given);
    ReturnedType target = processor.getReturnedType();
    if (!target.isProjecting()) {
      return result;
    }
    return processor.processResult(
        result, new DtoInstantiatingConverter(target.getReturnedType(), metamodel, INSTANTIATORS));
  }
}
