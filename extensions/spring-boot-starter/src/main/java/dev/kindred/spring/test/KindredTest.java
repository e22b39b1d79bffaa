package dev.kindred.spring.test;

import dev.kindred.spring.autoconfigure.KindredAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTestContextBootstrapper;
import org.springframework.boot.test.context.filter.annotation.TypeExcludeFilters;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.BootstrapWith;
import org.springframework.test.context.TestPropertySource;
import org.springframework.test.context.junit.jupiter.SpringExtension;

/**
 * Runs a test with only the repositories, transactions and queues of the application. Each test
 * method gets an empty store in memory, whatever the application is set to open. Handlers do not
 * run. Add other beans with {@code @Import}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Inherited
@BootstrapWith(SpringBootTestContextBootstrapper.class)
@ExtendWith(SpringExtension.class)
@OverrideAutoConfiguration(enabled = false)
@TypeExcludeFilters(MemorySlice.NoComponents.class)
@ImportAutoConfiguration({
  MemorySlice.class,
  KindredAutoConfiguration.class,
  TransactionAutoConfiguration.class,
  AopAutoConfiguration.class
})
@TestPropertySource(
    properties = {
      "kindred.schema.mode=apply",
      "kindred.handlers.enabled=false",
      "spring.main.web-application-type=none"
    })
@DirtiesContext(classMode = DirtiesContext.ClassMode.AFTER_EACH_TEST_METHOD)
public @interface KindredTest {}
