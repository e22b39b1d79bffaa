package dev.kindred.conformance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.Cursor;
import dev.kindred.Index;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Query;
import dev.kindred.Schema;
import dev.kindred.Store;
import dev.kindred.spi.Call;
import dev.kindred.spi.Consistency;
import dev.kindred.spi.ForwardingBackend;
import dev.kindred.spi.Lookup;
import dev.kindred.spi.Scan;
import dev.kindred.spi.ScanResult;
import dev.kindred.spi.support.CursorSeal;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.CRC32;

/** Cursors show nothing, and open wherever their store's secrets are. */
final class SealedCursorsTopic extends Topic {
  private static final String KIND = "Sealed";
  private static final String SECRET = "0123456789abcdef0123456789abcdef";

  @Override
  Schema schema() {
    return Schema.of(Index.on(KIND).asc("email"));
  }

  @Rule
  void aCursorShowsNeitherValuesNorKey() {
    Cursor cursor = first(store());
    assertThat(new String(Base64.getUrlDecoder().decode(cursor.toString()), ISO_8859_1))
        .doesNotContain("ann@", "anna", KIND);
    assertThat(first(store())).isEqualTo(cursor);
    assertResumes(other(), cursor);
  }

  @Rule
  void anAlteredCursorIsRefusedWhateverItsChecksum() {
    byte[] genuine = Base64.getUrlDecoder().decode(first(store()).toString());
    for (int i = 0; i < genuine.length - Integer.BYTES; i += 4) {
      byte[] bytes = genuine.clone();
      bytes[i] ^= 3;
      CRC32 checksum = new CRC32();
      checksum.update(bytes, 0, bytes.length - Integer.BYTES);
      ByteBuffer.wrap(bytes).putInt(bytes.length - Integer.BYTES, (int) checksum.getValue());
      String token = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
      assertThatThrownBy(() -> store().page(byEmail(), 1, Cursor.parse(token)))
          .isInstanceOf(InvalidInputException.class);
    }
  }

  @Rule
  void aSuppliedSecretIsNeededToOpenItsCursorsAndCanBeReplaced() {
    Store old = withOptions(options -> options.cursorSecret(SECRET));
    Cursor cursor = first(old);
    assertThatThrownBy(() -> store().page(byEmail(), 1, cursor))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("cursorSecret");
    assertResumes(withOptions(options -> options.cursorSecret(SECRET)), cursor);
    Store rotated = withOptions(options -> options.cursorSecret("new " + SECRET, SECRET));
    assertResumes(rotated, cursor);
    assertResumes(rotated, first(store()));
    assertThat(first(rotated)).isNotEqualTo(cursor);
  }

  @Rule
  void onlyTheFirstPageOfAProcessAsksForASecret() {
    Cursor cursor = first(store());
    AtomicInteger asked = new AtomicInteger();
    Store fresh =
        decorated(
            backend ->
                new ForwardingBackend(backend) {
                  @Override
                  public ScanResult scan(Scan scan, Call call) {
                    ScanResult answered =
                        super.scan(scan, call); // a request that fails is sent again
                    asked.addAndGet(scan.range().kind().kind().equals(CursorSeal.KIND) ? 1 : 0);
                    return answered;
                  }

                  @Override
                  public Lookup lookup(List<Key> keys, Consistency consistency, Call call) {
                    asked.addAndGet(keys.get(0).kind().equals(CursorSeal.KIND) ? 1 : 0);
                    return super.lookup(keys, consistency, call);
                  }
                });
    Cursor own = fresh.page(byEmail(), 1).next().orElseThrow();
    assertResumes(fresh, own);
    assertResumes(fresh, cursor);
    assertThat(asked).hasValue(1);
  }

  private Cursor first(Store store) {
    given(
        entity(key(KIND, "anna"), "email", "ann@example.com"),
        entity(key(KIND, "bob"), "email", "bob@example.com"));
    return store.page(byEmail(), 1).next().orElseThrow();
  }

  private void assertResumes(Store store, Cursor cursor) {
    assertThat(keys(store.page(byEmail(), 1, cursor).items())).containsExactly(key(KIND, "bob"));
  }

  private Query byEmail() {
    return query(KIND).orderBy("email");
  }
}
