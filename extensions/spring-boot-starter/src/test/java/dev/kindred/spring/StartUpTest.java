package dev.kindred.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Cursor;
import dev.kindred.Index;
import dev.kindred.Page;
import dev.kindred.Schema;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.StoreOptions;
import dev.kindred.Telemetry;
import dev.kindred.Unindexed;
import dev.kindred.spi.Backend;
import dev.kindred.spring.autoconfigure.KindredWebAutoConfiguration;
import dev.kindred.spring.shop.Shop;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.annotation.Id;
import org.springframework.data.repository.Repository;

class StartUpTest {
  record Item(@Id long id, String name, long price, Size size, @Unindexed String text) {}

  enum Size {
    SMALL,
    LARGE
  }

  interface Or extends Repository<Item, Long> {
    List<Item> findByNameOrPrice(String name, long price);
  }

  interface In extends Repository<Item, Long> {
    List<Item> findByNameIn(List<String> names);
  }

  interface Not extends Repository<Item, Long> {
    List<Item> findByNameNot(String name);
  }

  interface Like extends Repository<Item, Long> {
    List<Item> findByNameLike(String name);
  }

  interface Case extends Repository<Item, Long> {
    List<Item> findByNameIgnoreCase(String name);
  }

  interface Ranges extends Repository<Item, Long> {
    List<Item> findByPriceLessThanOrderByName(long price);
  }

  interface Ranks extends Repository<Item, Long> {
    List<Item> findByOrderBySize();
  }

  interface Text extends Repository<Item, Long> {
    List<Item> findByText(String text);
  }

  interface Typo extends Repository<Item, Long> {
    List<Item> findByNmae(String name);
  }

  interface Arguments extends Repository<Item, Long> {
    List<Item> findByName();
  }

  interface Endless extends Repository<Item, Long> {
    Page<Item> findByName(String name, Cursor cursor);
  }

  interface Orphans extends Repository<Shop.Line, Long> {}

  interface Items extends Repository<Item, Long> {
    List<Item> findBySizeAndNameOrderByPriceDesc(Size size, String name);

    long countByNameAndSizeAndPriceLessThanOrderByPriceDesc(String name, Size size, long price);

    List<Item> findByIdGreaterThan(long id);
  }

  static Stream<Object[]> refused() {
    return Stream.of(
        new Object[] {Or.class, "Query.union"},
        new Object[] {In.class, "unionOver"},
        new Object[] {Not.class, "Query.union"},
        new Object[] {Like.class, "StartingWith"},
        new Object[] {Case.class, "@IgnoreCase"},
        new Object[] {Ranges.class, "price"},
        new Object[] {Ranks.class, "is an enum"},
        new Object[] {Text.class, "unindexed"},
        new Object[] {Typo.class, "nmae"},
        new Object[] {Arguments.class, "1 arguments"},
        new Object[] {Endless.class, "Limit"});
  }

  @ParameterizedTest
  @MethodSource("refused")
  void aMethodThatCannotRunIsNamedWithTheWayOut(Class<?> repository, String wayOut) {
    Contexts.with(repository)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContainingAll(
                        repository.getSimpleName() + "." + repository.getMethods()[0].getName(),
                        wayOut));
  }

  @Test
  void aClassWithAParentNeedsKeysAsIds() {
    Contexts.with(Orphans.class)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("Key as the type"));
  }

  @Test
  void methodsShareTheirIndexAndItCanBeWrittenOut(@TempDir Path folder) {
    Path indexYaml = folder.resolve("index.yaml");
    Path file = folder.resolve("schema.yaml");
    Schema expected = Schema.of(Index.on("Item").equalTo("name", "size").desc("price"));
    Contexts.with(Items.class)
        .withPropertyValues(
            "kindred.schema.write-index-yaml=" + indexYaml, "kindred.schema.write-file=" + file)
        .run(
            context ->
                assertThat(context.getBean(Store.class).admin().storedSchema())
                    .isEqualTo(expected));
    assertThat(indexYaml).hasContent(SchemaFiles.toIndexYaml(expected));
    Contexts.bare()
        .withPropertyValues("kindred.schema.location=" + file.toUri())
        .run(context -> assertThat(context.getBean(Store.class).schema()).isEqualTo(expected));
  }

  @Test
  void aDeclaredIndexTakesThePlaceOfADerivedOne() {
    Index own = Index.on("Item").equalTo("size", "name").desc("price").shards(4);
    Contexts.with(Items.class)
        .withBean(Index.class, () -> own)
        .run(
            context ->
                assertThat(context.getBean(Store.class).schema().indexes()).containsExactly(own));
  }

  @Test
  void checkingRefusesAStoreThatLacksTheSchema() {
    ApplicationContextRunner checking =
        Contexts.with(Items.class).withPropertyValues("kindred.schema.mode=check");
    Backend other = Backend.open("mem:");
    Store.open(other, Schema.of()).applySchema();
    checking
        .withBean(Backend.class, () -> other)
        .run(
            context ->
                assertThat(context)
                    .getFailure()
                    .rootCause()
                    .hasMessageContaining("lacks")
                    .hasMessageContaining("price"));
    Backend applied = Backend.open("mem:");
    Store.open(applied, Schema.of(Index.on("Item").equalTo("name", "size").desc("price")))
        .applySchema();
    checking
        .withBean(Backend.class, () -> applied)
        .run(context -> assertThat(context).hasNotFailed());
  }

  @Test
  void theStoreOpensOnlyOncePostProcessorsAreInPlace() {
    Contexts.shop()
        .withUserConfiguration(Watcher.class)
        .run(context -> assertThat(context.getBean(Watcher.class).seen).contains("kindredStore"));
  }

  /** Its dependency makes Spring ask each repository for its type early. */
  static class Watcher implements BeanPostProcessor {
    final List<String> seen = new ArrayList<>();

    Watcher(Optional<Runnable> unused) {}

    @Override
    public Object postProcessAfterInitialization(Object bean, String name) {
      seen.add(name);
      return bean;
    }
  }

  @Test
  void thereIsNoDefaultStore() {
    Contexts.bare()
        .withPropertyValues("kindred.url=")
        .run(
            context ->
                assertThat(context).getFailure().rootCause().hasMessageContaining("kindred.url"));
  }

  @Test
  void propertiesBecomeOptions() {
    String secret = "s".repeat(32);
    Contexts.bare()
        .withPropertyValues(
            "kindred.timeout=5s",
            "kindred.catalog-lease=1s",
            "kindred.concurrent-gets=3",
            "kindred.cursor-secrets=" + secret,
            "kindred.resend-blind-writes=true")
        .run(
            context ->
                assertThat(context.getBean(Store.class).admin().toolkit().options())
                    .returns(Duration.ofSeconds(5), StoreOptions::timeout)
                    .returns(Duration.ofSeconds(1), StoreOptions::catalogLease)
                    .returns(StoreOptions.defaults().commitTimeout(), StoreOptions::commitTimeout)
                    .returns(3, StoreOptions::concurrentGets)
                    .returns(List.of(secret), StoreOptions::cursorSecrets)
                    .returns(true, StoreOptions::resendsBlindWrites));
  }

  @Test
  @EnabledIfSystemProperty(
      named = "basedir",
      matches = ".+",
      disabledReason = "It needs the annotation processor that Maven runs")
  void thePropertiesAreDescribedForIdes() {
    assertThat(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))
        .content()
        .contains(
            "kindred.url",
            "URL of the store",
            "kindred.schema.mode",
            "Whether to apply",
            "kindred.handlers.enabled");
  }

  @Test
  void itNeedsNoneOfItsOptionalLibraries() {
    Contexts.shop()
        .withConfiguration(AutoConfigurations.of(KindredWebAutoConfiguration.class))
        .withClassLoader(
            new FilteredClassLoader(
                "io.micrometer.core",
                "tools.jackson",
                "org.springframework.web",
                "org.springframework.boot.health"))
        .run(
            context ->
                assertThat(context)
                    .hasSingleBean(Shop.Orders.class)
                    .doesNotHaveBean(Telemetry.class));
  }
}
