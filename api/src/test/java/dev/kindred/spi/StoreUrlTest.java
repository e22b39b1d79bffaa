package dev.kindred.spi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class StoreUrlTest {
  @Test
  void aUrlWithABrokenEscapeIsStillShownWithoutItsSecrets() {
    assertThat(StoreUrl.withoutSecrets("db://ann:hush@host/shop?name=100%&password=hush%zz"))
        .isEqualTo("db://ann@host/shop?name=100%");
  }
}
