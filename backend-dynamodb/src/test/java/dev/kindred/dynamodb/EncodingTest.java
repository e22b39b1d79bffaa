package dev.kindred.dynamodb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.Entity;
import dev.kindred.Key;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EncodingTest {
  private static final List<String> PIECES =
      List.of("\0", " ", "!", "\"", "#", "'", "a", "b", "}", "~", "\u007f", "é", "\uffff", "😀");
  private static final List<Long> IDS =
      List.of(Long.MIN_VALUE, -10L, -9L, -1L, 1L, 9L, 10L, Long.MAX_VALUE);

  private final Random random = new Random(1);

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String text() {
    return any(PIECES) + (random.nextBoolean() ? "" : any(PIECES));
  }

  private Key key() {
    Key parent = random.nextBoolean() ? key() : null;
    String kind = random.nextInt(4) == 0 ? text() : "a";
    Key key =
        parent == null ? Key.incomplete(kind).inNamespace("ns") : parent.incompleteChild(kind);
    return random.nextBoolean() ? key.withId(any(IDS)) : key.withName(text());
  }

  @Test
  void theTextOfKeysSortsAsTheyDoAndReadsBack() {
    List<Key> keys = Stream.generate(this::key).limit(5_000).sorted().toList();
    assertThat(keys.stream().map(SortKeys::ofKey).toList())
        .isSorted()
        .allMatch(text -> text.matches("[ -~]+"));
    assertThat(keys.stream().map(key -> SortKeys.toKey("ns", SortKeys.ofKey(key))).toList())
        .isEqualTo(keys);
  }

  @Test
  void theTextOfPositionsSortsAsTheyDoWhateverTokenFollows() {
    Set<byte[]> positions = new TreeSet<>(Arrays::compareUnsigned);
    while (positions.size() < 3_000) {
      byte[] position = new byte[1 + random.nextInt(6)];
      for (int i = 0; i < position.length; i++) {
        position[i] = any(List.of(0, 1, 0x7f, 0x80, 0xff)).byteValue();
      }
      positions.add(position);
    }
    assertThat(
            positions.stream()
                .map(position -> SortKeys.ofBytes(position) + " " + Nonces.token(Nonces.next()))
                .toList())
        .isSorted();
    positions.forEach(
        position -> assertThat(SortKeys.toBytes(SortKeys.ofBytes(position))).isEqualTo(position));
  }

  @Test
  void timestampsAgreeWithTheJdk() {
    long first = Instant.parse("0001-01-01T00:00:00Z").getEpochSecond();
    long last = Instant.parse("9999-12-31T23:59:59Z").getEpochSecond();
    LongStream.concat(LongStream.of(first, -1, 0, last), new Random(2).longs(5_000, first, last))
        .forEach(
            second -> {
              Instant instant = Instant.ofEpochSecond(second, random.nextInt(1_000_000) * 1_000L);
              Entity entity = Entity.builder(Key.of("Kind", 1)).set("at", instant).build();
              Item item = new Item(PropertyCodec.encode(entity));
              String text = item.text("at");
              assertThat(text).hasSize(29);
              assertThat(Instant.parse(text.substring(2))).isEqualTo(instant);
              assertThat(PropertyCodec.decode(entity.key(), item)).isEqualTo(entity);
            });
  }

  @Test
  void namesAndMarksThatLookAlikeStayApart() {
    Key key = Key.of("Kind", 1);
    for (int i = 0; i < 3_000; i++) {
      Entity.Builder builder = Entity.builder(key);
      // "Aa" and "BB" have one hash code.
      for (String name : List.of("Aa", "BB", "_u", "__u", "_")) {
        if (random.nextBoolean()) {
          builder.set(name, any(List.of("~", "~s", "", name)), random.nextBoolean());
        }
      }
      Entity entity = builder.build();
      assertThat(PropertyCodec.decode(key, new Item(PropertyCodec.encode(entity))))
          .isEqualTo(entity);
    }
  }
}
