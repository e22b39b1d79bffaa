package dev.kindred.spring.internal.repository;

import dev.kindred.spring.EnableKindredRepositories;
import dev.kindred.spring.KindredRepository;
import java.lang.annotation.Annotation;
import java.util.Collection;
import java.util.List;
import org.springframework.boot.autoconfigure.data.AbstractRepositoryConfigurationSourceSupport;
import org.springframework.data.repository.config.RepositoryBeanDefinitionRegistrarSupport;
import org.springframework.data.repository.config.RepositoryConfigurationExtension;
import org.springframework.data.repository.config.RepositoryConfigurationExtensionSupport;

/** Tells Spring Data which interfaces are Kindred's repositories. */
public final class RepositoryScan extends RepositoryConfigurationExtensionSupport {
  /** Searches where {@link EnableKindredRepositories} says. */
  public static final class Explicit extends RepositoryBeanDefinitionRegistrarSupport {
    @Override
    protected Class<? extends Annotation> getAnnotation() {
      return EnableKindredRepositories.class;
    }

    @Override
    protected RepositoryConfigurationExtension getExtension() {
      return new RepositoryScan();
    }
  }

  /** Searches the application's packages. */
  public static final class Automatic extends AbstractRepositoryConfigurationSourceSupport {
    @EnableKindredRepositories
    private static final class Defaults {}

    @Override
    protected Class<? extends Annotation> getAnnotation() {
      return EnableKindredRepositories.class;
    }

    @Override
    protected Class<?> getConfiguration() {
      return Defaults.class;
    }

    @Override
    protected RepositoryConfigurationExtension getRepositoryConfigurationExtension() {
      return new RepositoryScan();
    }
  }

  @Override
  public String getModuleName() {
    return "Kindred";
  }

  @Override
  @SuppressWarnings("deprecation")
  protected String getModulePrefix() {
    return "kindred";
  }

  @Override
  public String getRepositoryFactoryBeanClassName() {
    return RepositoryBean.class.getName();
  }

  /** Beside another Spring Data module, only what extends this is Kindred's. */
  @Override
  protected Collection<Class<?>> getIdentifyingTypes() {
    return List.of(KindredRepository.class);
  }
}
