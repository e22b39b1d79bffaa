package dev.kindred.spring;

import dev.kindred.spring.autoconfigure.KindredAutoConfiguration;
import dev.kindred.spring.autoconfigure.KindredObservabilityAutoConfiguration;
import dev.kindred.spring.internal.repository.RepositoryBean;
import dev.kindred.spring.shop.Shop;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;

/** Starts small applications. */
final class Contexts {
  private Contexts() {}

  /** One on memory, without repositories. */
  static ApplicationContextRunner bare() {
    return new ApplicationContextRunner()
        .withConfiguration(
            AutoConfigurations.of(
                KindredAutoConfiguration.class,
                KindredObservabilityAutoConfiguration.class,
                TransactionAutoConfiguration.class))
        .withPropertyValues("kindred.url=mem:");
  }

  /** One with the repositories of the shop. */
  static ApplicationContextRunner shop() {
    return bare().withUserConfiguration(ShopRepositories.class);
  }

  /** One with a single repository. */
  static ApplicationContextRunner with(Class<?> repository) {
    return bare()
        .withInitializer(
            context -> {
              RootBeanDefinition definition = new RootBeanDefinition(RepositoryBean.class);
              definition.getConstructorArgumentValues().addIndexedArgumentValue(0, repository);
              definition.setAttribute(FactoryBean.OBJECT_TYPE_ATTRIBUTE, repository);
              ((BeanDefinitionRegistry) context).registerBeanDefinition("repository", definition);
            });
  }

  @EnableKindredRepositories(basePackageClasses = Shop.class)
  static class ShopRepositories {}
}
