package dev.kindred.spring.test;

import dev.kindred.spi.Backend;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.test.context.filter.annotation.StandardAnnotationCustomizableTypeExcludeFilter;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** What {@link KindredTest} changes of an application. */
@AutoConfiguration
final class MemorySlice {
  /** It wins over the URL, and over a backend that the application defines. */
  @Bean
  @Primary
  Backend kindredTestBackend() {
    return Backend.open("mem:");
  }

  /** Leaves out all that component scanning finds. */
  static final class NoComponents
      extends StandardAnnotationCustomizableTypeExcludeFilter<KindredTest> {
    NoComponents(Class<?> testClass) {
      super(testClass);
    }
  }
}
