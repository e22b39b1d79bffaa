package dev.kindred.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kindred.Entity;
import dev.kindred.GeoPoint;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.spi.support.Access;
import dev.kindred.spi.support.EntityLayout;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class EntityCodecTest {
  private static final Entity SAMPLE =
      Entity.builder(Key.of("C", "é").child("O", 7).inNamespace("ns"))
          .set("a", Arrays.asList(null, false, true, -300L, 1.5))
          .setUnindexed("b", new byte[] {0, -1})
          .set("e", Entity.builder(Key.incomplete("E")).setUnindexed("s", "hi").build())
          .set("g", new GeoPoint(1, -2))
          .set("k", Key.of("K", -1))
          .set("t", Instant.ofEpochSecond(1))
          .build();

  /** Format 1, worked out from its description. Stored data depends on it: never change it. */
  private static final byte[] GOLDEN =
      hex(
          """
          01 01
          02 6e73 02  01 43 05 02 c3a9  01 4f 03 0e
          12  00 01 61  01 01 62  00 01 65  00 01 67  00 01 6b  00 01 74
          0a 05  00  01  02  03 d704  04 3ff8000000000000
          06 02 00ff
          0b 01  00 01 01 45 00  03 01 01 73  05 02 6869
          09 3ff0000000000000 c000000000000000
          08 00 01 01 4b 03 01
          07 80897a
          """);

  @Test
  void writesAndReadsTheGoldenSample() {
    assertThat(EntityCodec.encode(SAMPLE)).isEqualTo(GOLDEN);
    assertThat(EntityCodec.decode(GOLDEN)).isEqualTo(SAMPLE);
  }

  @Test
  void readsPartOfAnArray() {
    byte[] framed = new byte[GOLDEN.length + 5];
    System.arraycopy(GOLDEN, 0, framed, 3, GOLDEN.length);
    assertThat(EntityCodec.decode(framed, 3, GOLDEN.length)).isEqualTo(SAMPLE);
  }

  @Test
  void extremeValuesComeBackAsTheyWent() {
    Entity deep = Entity.embedded().build();
    for (int i = 0; i < 99; i++) {
      deep = Entity.embedded().set("in", List.of(deep)).build();
    }
    Entity entity =
        Entity.builder(Key.of("K\0", Long.MIN_VALUE))
            .set("longs", List.of(Long.MIN_VALUE, -1, 0, 63, 64, Long.MAX_VALUE))
            .set("doubles", List.of(Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY))
            .set("strings", List.of("", "\0", "😀"))
            .set("first", Instant.parse("0001-01-01T00:00:00Z"))
            .set("last", Instant.parse("9999-12-31T23:59:59.999999Z"))
            .set("empty", List.of())
            .set("n".repeat(1_500), null)
            .set("m".repeat(1_500), deep)
            .setUnindexed("large", new byte[900_000])
            .build();
    assertThat(EntityCodec.decode(EntityCodec.encode(entity))).isEqualTo(entity);
  }

  @Test
  void aPartialEntityStaysPartial() {
    assertThat(EntityCodec.decode(EntityCodec.encode(Access.MODEL.asPartial(SAMPLE))).isPartial())
        .isTrue();
    assertThat(EntityCodec.decode(GOLDEN).isPartial()).isFalse();
  }

  @Test
  void entitiesOfOneShapeShareALayoutAndOthersKeepTheirOwn() {
    for (int i = 0; i < 2_000; i++) {
      Entity entity = Entity.embedded().set("p" + i / 2, i, i % 2 == 0).build();
      byte[] bytes = EntityCodec.encode(entity);
      assertThat(EntityCodec.decode(bytes)).isEqualTo(entity);
      assertThat(EntityLayout.of(EntityCodec.decode(bytes)))
          .isSameAs(EntityLayout.of(EntityCodec.decode(bytes)));
    }
  }

  @Test
  void aLoneSurrogateIsRefused() {
    Entity entity = Entity.embedded().set("text", "\ud800").build();
    assertThatThrownBy(() -> EntityCodec.encode(entity))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("text");
  }

  @Test
  void aLaterFormatIsNamed() {
    assertThatThrownBy(() -> EntityCodec.decode(hex("02 00 00")))
        .isInstanceOf(StoreException.class)
        .hasMessageContaining("format 2");
  }

  @Test
  void cutOrPaddedBytesAreRefused() {
    for (int length = 0; length < GOLDEN.length + 3; length++) {
      byte[] bytes = Arrays.copyOf(GOLDEN, length);
      if (length != GOLDEN.length) {
        assertThatThrownBy(() -> EntityCodec.decode(bytes)).hasMessageContaining("damaged");
      }
    }
  }

  @Test
  void endlessNestingIsRefused() {
    assertThatThrownBy(() -> EntityCodec.decode(hex("01 00 03 000161" + "0a01".repeat(100_000))))
        .hasMessageContaining("damaged");
  }

  @Test
  void aChangedByteGivesAnotherEntityOrATypedError() {
    for (int i = 0; i < GOLDEN.length * 8; i++) {
      byte[] bytes = GOLDEN.clone();
      bytes[i / 8] ^= (byte) (1 << (i % 8));
      Throwable thrown =
          catchThrowable(
              () -> assertThat(EntityCodec.encode(EntityCodec.decode(bytes))).isNotEqualTo(GOLDEN));
      if (thrown != null) {
        assertThat(thrown).isExactlyInstanceOf(StoreException.class);
      }
    }
  }

  private static byte[] hex(String text) {
    return HexFormat.of().parseHex(text.replaceAll("\\s", ""));
  }
}
