package dev.kindred;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayInputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaFilesTest {
  private static final Path REAL_FILES = Path.of("..", "..", "shared", "data");

  @Test
  void readsEveryExtraField() {
    Schema schema =
        SchemaFiles.parseYaml(
            """
            indexes:
            - kind: Order
              shards: 4
              reversible: yes
              properties:
              - {name: status, equality: yes, type: string}
              - {name: placedAt, direction: desc}
            - kind: Order
              eventual: true
              properties: [{name: on}, {name: 007}]
            builtIn:
            - {kind: Customer, properties: [name]}
            guarded: [Customer]
            shared: [Legacy]
            """);
    assertThat(schema)
        .isEqualTo(
            Schema.of(
                Index.on("Order")
                    .equalTo("status")
                    .desc("placedAt")
                    .typed("status", ValueType.STRING)
                    .shards(4)
                    .reversible(),
                Index.on("Order").asc("on").asc("007").eventual(),
                Index.builtIn("Customer", "name"),
                Schema.guarded("Customer"),
                Schema.shared("Legacy")));
    assertThat(SchemaFiles.parseYaml(SchemaFiles.toYaml(schema))).isEqualTo(schema);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"null", "No", "1e3", "a: b", "#", "- x", "\"\\", "a\nb\0", " é\u0085😀\uFEFF "})
  void awkwardNamesStayText(String name) {
    Schema schema = Schema.of(Index.on(name).ancestor().desc(name), Schema.guarded(name));
    assertThat(SchemaFiles.parseYaml(SchemaFiles.toYaml(schema))).isEqualTo(schema);
  }

  @Test
  void carriedPropertiesAndShardsAreKeptButAreNoPartOfIndexYaml() {
    Index plain = Index.on("A").equalTo("s").asc("t");
    Schema schema =
        Schema.of(plain, plain.carrying(), plain.carrying("no", "a, b"), Schema.sharded("A", 32));
    assertThat(schema.indexes()).hasSize(3);
    assertThat(SchemaFiles.parseYaml(SchemaFiles.toYaml(schema))).isEqualTo(schema);
    assertThat(SchemaFiles.toIndexYaml(schema))
        .isEqualTo(SchemaFiles.toIndexYaml(Schema.of(plain)));
    assertThatThrownBy(() -> plain.carrying().eventual()).hasMessageContaining("cannot carry");
  }

  @Test
  void indexYamlHoldsWhatDatastoreLacks() {
    Schema schema =
        Schema.of(
            Index.builtIn("A", "free"),
            Index.on("A").equalTo("free"),
            Index.on("A").equalTo("s").desc("t").shards(8).reversible(),
            Index.on("A").asc("s").desc("t"),
            Index.on("A").ancestor().asc("t"),
            Index.on("B").asc("x").reversible(),
            Index.on("B").desc(Query.KEY).reversible(),
            Schema.guarded("A"));
    String yaml = SchemaFiles.toIndexYaml(schema);
    assertThat(SchemaFiles.parseYaml(yaml).indexes())
        .containsExactly(
            Index.on("A").asc("s").desc("t"),
            Index.on("A").asc("s").asc("t").desc(Query.KEY),
            Index.on("A").ancestor().asc("t"),
            Index.on("B").desc("x").desc(Query.KEY),
            Index.on("B").desc(Query.KEY));
    assertThat(yaml)
        .startsWith("indexes:\n- kind: A\n  properties:\n  - name: s\n  - name: t\n")
        .doesNotContain("version", "guarded");
    assertThat(SchemaFiles.parseYaml(SchemaFiles.toIndexYaml(Schema.of()))).isEqualTo(Schema.of());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          indexes:~- kind: A~  propertys: []                               | line 3: Unknown field "propertys"
          indexes:~- kind: A                                               | line 2: The field properties is missing
          indexes:~- kind: A~  properties:~  - name: a~    direction: down | line 5: The direction is asc or desc
          indexes:~- kind: A~  kind: B                                     | line 3: The field kind is given twice
          indexes:~- kind: A~  shards: 65~  properties: [{name: a}]        | 1 to 64 shards
          indexes:~  kind: A                                               | line 2: Expected a list
          indexes: [                                                       | not valid YAML
          ~                                                                | It is empty
          version: 2                                                       | needs a newer Kindred
          """)
  void malformedYamlNamesTheLineAndCause(String text, String message) {
    assertThatThrownBy(() -> SchemaFiles.parseYaml(text.replace('~', '\n')))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(message);
  }

  @Test
  void readsXml() {
    assertThat(
            xml(
                """
                <?xml version="1.0" encoding="utf-8"?>
                <datastore-indexes xmlns="http://appengine.google.com/ns/datastore-indexes/1.0"
                    autoGenerate="true">
                  <!-- a comment -->
                  <datastore-index kind="A" ancestor="true" source="manual">
                    <property name="x"/><property name="y" direction="desc"/>
                  </datastore-index>
                </datastore-indexes>
                """))
        .isEqualTo(Schema.of(Index.on("A").ancestor().asc("x").desc("y")));
    assertThatThrownBy(() -> xml("<datastore-indexes>\n<datastore-index/></datastore-indexes>"))
        .hasMessage("In indexes.xml, line 2: The attribute kind is missing");
    assertThatThrownBy(() -> xml("<datastore-indexes><datastore-index kind='A'>"))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("not valid XML");
  }

  @Test
  void xmlReadsNoOtherFile(@TempDir Path folder) throws Exception {
    Path other =
        Files.writeString(
            folder.resolve("other"),
            "<datastore-index kind='A'><property name='x'/></datastore-index>");
    assertThatThrownBy(
            () ->
                xml(
                    "<!DOCTYPE d [<!ENTITY e SYSTEM '"
                        + other.toUri()
                        + "'>]><datastore-indexes>&e;</datastore-indexes>"))
        .isInstanceOf(InvalidInputException.class);
  }

  @Test
  void withoutTheParserWritingWorksAndReadingSaysWhatToAdd() throws Exception {
    URL classes = SchemaFiles.class.getProtectionDomain().getCodeSource().getLocation();
    try (var loader =
        new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
      Class<?> files = loader.loadClass(SchemaFiles.class.getName());
      Class<?> schema = loader.loadClass(Schema.class.getName());
      Object shared =
          schema.getMethod("shared", String[].class).invoke(null, (Object) new String[] {"A"});
      assertThat(files.getMethod("toYaml", schema).invoke(null, shared))
          .isEqualTo("version: 1\nindexes:\nshared:\n- A\n");
      assertThatThrownBy(() -> files.getMethod("parseYaml", String.class).invoke(null, "indexes:"))
          .cause()
          .hasMessageContaining("org.yaml:snakeyaml");
    }
  }

  @ParameterizedTest
  @CsvSource({"chromestatus-index.yaml, 77", "nomulus-datastore-indexes.xml, 18"})
  void realFilesLoad(String name, int distinct) {
    assumeTrue(Files.exists(REAL_FILES.resolve(name)), "the public sample files are not here");
    Schema schema = SchemaFiles.read(REAL_FILES.resolve(name));
    assertThat(schema.indexes()).hasSize(distinct);
    assertThat(SchemaFiles.parseYaml(SchemaFiles.toIndexYaml(schema))).isEqualTo(schema);
  }

  private static Schema xml(String text) {
    return SchemaFiles.read(new ByteArrayInputStream(text.getBytes(UTF_8)), "indexes.xml");
  }
}
