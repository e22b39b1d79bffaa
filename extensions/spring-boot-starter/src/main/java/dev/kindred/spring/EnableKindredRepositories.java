package dev.kindred.spring;

import dev.kindred.spring.internal.repository.RepositoryBean;
import dev.kindred.spring.internal.repository.RepositoryScan;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.ComponentScan;
import org.springframework.context.annotation.Import;

/**
 * Says where the repositories are. It is needed only if they lie outside the application's package.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Import(RepositoryScan.Explicit.class)
public @interface EnableKindredRepositories {
  /** As {@link #basePackages}. */
  String[] value() default {};

  /** The packages to search; by default that of the annotated class. */
  String[] basePackages() default {};

  /** Classes whose packages to search. */
  Class<?>[] basePackageClasses() default {};

  ComponentScan.Filter[] includeFilters() default {};

  ComponentScan.Filter[] excludeFilters() default {};

  boolean considerNestedRepositories() default true;

  /** What the name of a class that implements a fragment ends in. */
  String repositoryImplementationPostfix() default "Impl";

  /** Spring Data reads it, but Kindred has no named queries. */
  String namedQueriesLocation() default "";

  Class<?> repositoryFactoryBeanClass() default RepositoryBean.class;
}
