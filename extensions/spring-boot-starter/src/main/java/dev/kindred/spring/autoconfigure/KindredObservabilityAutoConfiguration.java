package dev.kindred.spring.autoconfigure;

import dev.kindred.Store;
import dev.kindred.Telemetry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.time.Duration;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the store's health and metrics, if the application has Actuator or Micrometer. */
@AutoConfiguration
public final class KindredObservabilityAutoConfiguration {
  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class Probe {
    /** A probe wants an answer long before a call would give up. */
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    @Bean
    @ConditionalOnEnabledHealthIndicator("kindred")
    @ConditionalOnMissingBean(name = "kindredHealthIndicator")
    HealthIndicator kindredHealthIndicator(Store store) {
      return new AbstractHealthIndicator("The store cannot be read") {
        @Override
        protected void doHealthCheck(Health.Builder health) {
          store.withTimeout(TIMEOUT).ping();
          health.up();
        }
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Metrics {
    @Bean
    @ConditionalOnMissingBean(Telemetry.class)
    StoreMetrics kindredMetrics() {
      return new StoreMetrics();
    }
  }
}
