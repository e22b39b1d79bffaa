package dev.kindred.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.spi.support.Access;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EntityJsonTest {
  private static final Key KEY = Key.of("Customer", "ann").child("Order", 7).inNamespace("shop");

  @Test
  void formatOneNeverChanges() {
    Entity entity =
        Entity.builder(KEY)
            .set("a", Arrays.asList(null, true, 1L, 1.0, "line\n\0"))
            .setUnindexed("b", new byte[] {0, -1})
            .set("c", Instant.parse("2024-02-29T12:00:00.000001Z"))
            .set("d", Key.of("K", 1))
            .set("e", new GeoPoint(59.5, -10.25))
            .set("f", Entity.builder(Key.incomplete("K")).setUnindexed("g", "h").build())
            .set("i", Entity.embedded().build())
            .build();
    String json =
        """
        {"__format__":1,"__key__":"shop@Customer:\\"ann\\"/Order:7","__unindexed__":["b"],\
        "a":[null,true,1,{"__double__":"1.0"},"line\\n\\u0000"],"b":{"__bytes__":"AP8="},\
        "c":{"__timestamp__":"2024-02-29T12:00:00.000001Z"},"d":{"__ref__":"K:1"},\
        "e":{"__geo__":"59.5,-10.25"},"f":{"__key__":"K:?","__unindexed__":["g"],"g":"h"},"i":{}}\
        """;
    assertThat(EntityJson.write(entity)).isEqualTo(json);
    assertThat(EntityJson.read(json)).isEqualTo(entity);
    assertThat(EntityJson.read(json, Key.of("Other", 1)))
        .isEqualTo(entity.withKey(Key.of("Other", 1)));
  }

  @Test
  void aPartialEntityStaysPartial() {
    Entity part = Access.MODEL.asPartial(Entity.builder(KEY).set("a", 1).build());
    assertThat(EntityJson.read(EntityJson.write(part))).isEqualTo(part).matches(Entity::isPartial);
    assertThat(EntityJson.read(EntityJson.write(part), Key.of("Other", 1)).isPartial()).isTrue();
  }

  @Test
  void everyNumberAndInstantComesBack() {
    List<Object> values =
        new ArrayList<>(
            List.of(
                Double.NaN,
                -0.0,
                Double.NEGATIVE_INFINITY,
                Double.MIN_VALUE,
                Long.MIN_VALUE,
                Long.MAX_VALUE,
                Instant.parse("0001-01-01T00:00:00Z"),
                Instant.parse("9999-12-31T23:59:59.999999Z")));
    Random random = new Random(5);
    for (int i = 0; i < 2000; i++) {
      values.add(Double.longBitsToDouble(random.nextLong()));
      values.add(random.nextLong() >> random.nextInt(64));
    }
    Entity entity = Entity.builder(KEY).set("\"$.\\\0", values).build();
    assertThat(EntityJson.read(EntityJson.write(entity))).isEqualTo(entity);
  }

  @Test
  void survivesSortedMembersAndRespelledNumbers() {
    assertThat(EntityJson.read("{\"A\":1e+4,\"__format__\":1,\"__unindexed__\":[\"A\"]}", KEY))
        .isEqualTo(Entity.builder(KEY).setUnindexed("A", 10_000L).build());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                                                   | an object
          {"a":"secret"}                                       | __format__
          {"__format__":2}                                     | format 2
          {"__format__":1} {}                                  | nothing after
          {"__format__":1,"a":secret}                          | well-formed
          {"__format__":1,"a":["secret"                        | well-formed
          {"__format__":1,"a":1,"a":2}                         | each property once
          {"__format__":1,"a":1.5}                             | __double__
          {"__format__":1,"a":9223372036854775808}             | 64-bit
          {"__format__":1,"a":1e999999999}                     | 64-bit
          {"__format__":1,"a":{"__double__":"secret"}}         | at /a/__double__
          {"__format__":1,"a":{"__timestamp__":"secret"}}      | __timestamp__
          {"__format__":1,"a":{"__geo__":"1"}}                 | latitude
          {"__format__":1,"a":{"__other__":"secret"}}          | tag
          {"__format__":1,"a":{"__double__":"1","b":"secret"}} | no other member
          {"__format__":1,"a":[[1]]}                           | list directly inside
          {"__format__":1,"__unindexed__":[1]}                 | list of names
          """)
  void refusesAnythingElseWithoutQuotingValues(String json, String problem) {
    assertThatThrownBy(() -> EntityJson.read(json))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining(problem)
        .hasMessageNotContaining("secret");
  }

  @Test
  void refusesEndlessNesting() {
    assertThatThrownBy(() -> EntityJson.read("{\"a\":".repeat(100_000)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("depth");
  }
}
