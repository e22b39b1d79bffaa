package dev.kindred.inmemory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Entity;
import dev.kindred.Key;
import dev.kindred.Version;
import dev.kindred.spi.Call;
import dev.kindred.spi.KindName;
import dev.kindred.spi.Range;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TablesTest {
  // The two names have the same hash code.
  private static final Key A = Key.of("K", "Aa");
  private static final Key B = Key.of("K", "BB");

  private final Tables tables = new Tables();

  @Test
  void keysWithOneHashStayApart() {
    tables.publish(() -> put(A, "1"));
    tables.publish(() -> put(B, "2"));
    tables.publish(() -> put(A, "3"));
    assertThat(tables.get(B).version.token()).isEqualTo("2");
    tables.publish(() -> tables.delete(B));
    assertThat(tables.get(A).version.token()).isEqualTo("3");
    assertThat(tables.get(B)).isNull();
  }

  @Test
  void aCommitThatFailsHalfwayNeverShows() {
    tables.publish(() -> put(A, "1"));
    Runnable failing =
        () -> {
          put(A, "2");
          assertThat(tables.get(A).version.token()).isEqualTo("1");
          put(B, "2");
          throw new OutOfMemoryError();
        };
    assertThatThrownBy(() -> tables.publish(failing)).isInstanceOf(OutOfMemoryError.class);
    assertThat(tables.get(B)).isNull();

    tables.publish(() -> put(B, "3"));
    assertThat(
            tables
                .scan(
                    Range.ofKeys(KindName.of(A)).scan(),
                    tables.open(),
                    Call.within(Duration.ofMinutes(1)))
                .rows())
        .extracting(row -> row.version().token())
        .containsExactly("1", "3");
  }

  private void put(Key key, String version) {
    tables.put(Entity.builder(key).build(), Version.of(version), List.of());
  }
}
