package dev.kindred.spring.internal.repository;

import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.MappingProfile;
import dev.kindred.spring.internal.KindredTransactionManager;
import dev.kindred.spring.internal.ThreadStores;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.core.PropertyReferenceException;
import org.springframework.data.repository.Repository;
import org.springframework.data.repository.core.EntityInformation;
import org.springframework.data.repository.core.RepositoryInformation;
import org.springframework.data.repository.core.RepositoryMetadata;
import org.springframework.data.repository.core.support.PersistentEntityInformation;
import org.springframework.data.repository.core.support.RepositoryFactorySupport;
import org.springframework.data.repository.core.support.TransactionalRepositoryFactoryBeanSupport;
import org.springframework.data.repository.query.QueryLookupStrategy;
import org.springframework.data.repository.query.ValueExpressionDelegate;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;

/** Makes the proxy of one repository interface. */
public class RepositoryBean<R extends Repository<T, I>, T, I>
    extends TransactionalRepositoryFactoryBeanSupport<R, T, I> {
  // Not in the constructor, which Spring may call long before the store should open.
  @Autowired private ThreadStores stores;
  @Autowired private Metamodel metamodel;
  @Autowired private Auditing auditing;

  public RepositoryBean(Class<? extends R> repository) {
    super(repository);
    setTransactionManager(KindredTransactionManager.NAME);
  }

  @Override
  public void afterPropertiesSet() {
    setMappingContext(metamodel);
    super.afterPropertiesSet();
  }

  @Override
  protected RepositoryFactorySupport doCreateRepositoryFactory() {
    return new Factory();
  }

  private final class Factory extends RepositoryFactorySupport {
    @Override
    public EntityInformation<?, ?> getEntityInformation(RepositoryMetadata repository) {
      return new PersistentEntityInformation<>(
          metamodel.getRequiredPersistentEntity(repository.getDomainType()));
    }

    @Override
    protected Class<?> getRepositoryBaseClass(RepositoryMetadata repository) {
      return BaseRepository.class;
    }

    @Override
    protected Object getTargetRepository(RepositoryInformation repository) {
      Class<?> type = repository.getDomainType();
      // This holds the class against the schema now, and not at the first call.
      stores.root().repository(type);
      ReflectionUtils.doWithFields(
          type,
          field ->
              Assert.isTrue(
                  repository.getIdType() == Key.class
                      || metamodel.profile().role(field) != MappingProfile.Role.PARENT,
                  () ->
                      type.getSimpleName()
                          + " has a parent, so an id alone does not name one. Give its repository Key as the type of the id."));
      return new BaseRepository<>(
          type,
          Criteria.ofAll(repository, metamodel.profile()),
          stores,
          metamodel,
          auditing.handler());
    }

    @Override
    protected Optional<QueryLookupStrategy> getQueryLookupStrategy(
        QueryLookupStrategy.@Nullable Key key, ValueExpressionDelegate expressions) {
      return Optional.of(
          (method, repository, projections, named) -> {
            try {
              return new DerivedQuery(method, repository, projections, stores, metamodel);
            } catch (InvalidInputException
                | IllegalArgumentException
                | PropertyReferenceException e) {
              throw new InvalidDataAccessApiUsageException(
                  repository.getRepositoryInterface().getSimpleName()
                      + "."
                      + method.getName()
                      + " cannot be run. "
                      + e.getMessage());
            }
          });
    }
  }
}
