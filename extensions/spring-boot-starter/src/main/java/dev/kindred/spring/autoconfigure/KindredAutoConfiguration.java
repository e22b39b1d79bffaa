package dev.kindred.spring.autoconfigure;

import dev.kindred.MappingProfile;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Telemetry;
import dev.kindred.spi.Backend;
import dev.kindred.spring.SpringMapping;
import dev.kindred.spring.Tasks;
import dev.kindred.spring.TenantResolver;
import dev.kindred.spring.internal.Errors;
import dev.kindred.spring.internal.KindredTransactionManager;
import dev.kindred.spring.internal.ThreadStores;
import dev.kindred.spring.internal.repository.Auditing;
import dev.kindred.spring.internal.repository.Metamodel;
import dev.kindred.spring.internal.repository.RepositoryBean;
import dev.kindred.spring.internal.repository.RepositoryScan;
import dev.kindred.spring.internal.worker.Handlers;
import java.io.IOException;
import java.time.Clock;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.data.domain.AuditorAware;
import org.springframework.resilience.annotation.EnableResilientMethods;
import org.springframework.transaction.TransactionManager;
import org.springframework.util.function.SingletonSupplier;

/**
 * Opens the store, and adds its repositories, transactions and workers. It comes after the
 * transaction managers of other stores, so that it never takes their place unnoticed.
 */
@AutoConfiguration(
    before = TransactionAutoConfiguration.class,
    afterName = {
      "org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration",
      "org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration",
      "org.springframework.boot.transaction.jta.autoconfigure.JtaAutoConfiguration",
      "org.springframework.boot.data.neo4j.autoconfigure.DataNeo4jAutoConfiguration",
      "org.springframework.boot.kafka.autoconfigure.KafkaAutoConfiguration"
    })
@EnableConfigurationProperties(KindredProperties.class)
@EnableResilientMethods
public final class KindredAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  MappingProfile kindredMapping() {
    return new SpringMapping();
  }

  @Bean
  Store kindredStore(
      KindredProperties properties,
      MappingProfile mapping,
      ObjectProvider<Backend> backends,
      ObjectProvider<Clock> clocks,
      ObjectProvider<Telemetry> telemetries,
      ConfigurableListableBeanFactory beans)
      throws IOException {
    ApplicationSchema schema = new ApplicationSchema(beans, mapping, properties.schema());
    schema.write();
    StoreOptions options =
        properties.toOptions().mapping(mapping).clock(clocks.getIfUnique(Clock::systemUTC));
    Telemetry telemetry = telemetries.getIfAvailable();
    Store store =
        Store.open(
            backends.getIfAvailable(() -> open(properties.url())),
            schema.schema,
            telemetry == null ? options : options.telemetry(telemetry));
    try {
      schema.require(store);
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  private static Backend open(@Nullable String url) {
    if (url == null || url.isBlank()) {
      throw new InvalidConfigurationPropertyValueException(
          "kindred.url",
          url,
          "Set it to the URL of a store, such as sqlite:app.db or mem:, or define a Backend bean.");
    }
    return Backend.open(url);
  }

  @Bean
  ThreadStores kindredCurrentStore(Store store, ObjectProvider<TenantResolver> tenants) {
    return new ThreadStores(store, () -> Optional.ofNullable(tenants.getIfAvailable()));
  }

  @Bean
  Tasks kindredTasks(ThreadStores stores) {
    return (queue, task) -> stores.view().enqueue(queue, task);
  }

  @Bean
  static Errors kindredExceptionTranslator() {
    return new Errors();
  }

  @Bean
  Metamodel kindredMappingContext(MappingProfile mapping) {
    return new Metamodel(mapping);
  }

  /** The auditor is fetched late, so that it may itself depend on a repository. */
  @Bean
  Auditing kindredAuditing(
      Metamodel metamodel, Store store, ObjectProvider<AuditorAware<?>> auditors) {
    SingletonSupplier<AuditorAware<?>> auditor =
        SingletonSupplier.of(() -> auditors.getIfAvailable(() -> Optional::empty));
    return Auditing.of(
        metamodel,
        store.clock(),
        () -> auditor.obtain().getCurrentAuditor().map(Object.class::cast));
  }

  @Bean
  @ConditionalOnBooleanProperty(name = "kindred.handlers.enabled", matchIfMissing = true)
  Handlers kindredHandlers(ConfigurableListableBeanFactory beans, ThreadStores stores) {
    return new Handlers(beans, stores);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnMissingBean(RepositoryBean.class)
  @ConditionalOnBean(name = "org.springframework.boot.autoconfigure.AutoConfigurationPackages")
  @Import(RepositoryScan.Automatic.class)
  static class Repositories {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnMissingBean(TransactionManager.class)
  static class OnlyTransactionManager {
    @Bean(KindredTransactionManager.NAME)
    KindredTransactionManager manager(ThreadStores stores) {
      return new KindredTransactionManager(stores);
    }
  }

  /** Beside another store's manager, Kindred's is used only where it is named. */
  @Bean(name = KindredTransactionManager.NAME, defaultCandidate = false)
  @ConditionalOnMissingBean(name = KindredTransactionManager.NAME)
  KindredTransactionManager namedTransactionManager(ThreadStores stores) {
    return new KindredTransactionManager(stores);
  }
}
