package dev.kindred.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kindred.spi.StoreUrl;
import java.net.URLEncoder;

/** The URLs of the two sides, without their secrets: they are stored, and shown in errors. */
record Urls(String source, String target) {
  /** For backends that were not opened from URLs. */
  static final Urls UNKNOWN = new Urls("SOURCE_URL", "TARGET_URL");

  static Urls of(String source, String target) {
    return new Urls(StoreUrl.withoutSecrets(source), StoreUrl.withoutSecrets(target));
  }

  String adapter() {
    return "migrate:?source="
        + URLEncoder.encode(source, UTF_8)
        + "&target="
        + URLEncoder.encode(target, UTF_8);
  }
}
