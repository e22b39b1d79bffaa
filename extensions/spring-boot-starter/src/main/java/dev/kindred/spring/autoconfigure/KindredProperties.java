package dev.kindred.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import dev.kindred.StoreOptions;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.core.io.Resource;

/**
 * The settings of the store. What is not set keeps the default of {@link StoreOptions}.
 *
 * @param url URL of the store, such as mem: or sqlite:app.db. A Backend bean takes its place.
 * @param timeout Time allowed for one call or transaction, retries included. 30 seconds if not set.
 * @param catalogLease How long a process may use the index catalog without reading it again. 10
 *     seconds if not set.
 * @param commitTimeout How long a commit may run after its catalog lease has ended. 20 seconds if
 *     not set.
 * @param concurrentGets How many gets may each have a request of their own. 16 if not set.
 * @param cursorSecrets Secret that seals cursors, followed by former ones. The store keeps its own
 *     if not set.
 * @param resendBlindWrites Whether to send a put or delete that has no condition again after a lost
 *     reply.
 */
@ConfigurationProperties("kindred")
public record KindredProperties(
    @Nullable String url,
    @Nullable Duration timeout,
    @Nullable Duration catalogLease,
    @Nullable Duration commitTimeout,
    @Nullable Integer concurrentGets,
    @DefaultValue List<String> cursorSecrets,
    @DefaultValue("false") boolean resendBlindWrites,
    @DefaultValue SchemaSettings schema) {

  /** What happens to the schema at start-up. */
  public enum Mode {
    /** Add what the store lacks, and wait until it is built. */
    APPLY,
    /** Change nothing, and refuse to start unless the store has it all. */
    CHECK
  }

  /**
   * The settings of the schema.
   *
   * @param mode Whether to apply the schema at start-up, or only to check it.
   * @param location Schema file or index.yaml with further declarations.
   * @param writeIndexYaml File to write the index.yaml for Datastore to, at start-up.
   * @param writeFile File to write the whole schema to, at start-up, for the command line to apply.
   */
  public record SchemaSettings(
      @DefaultValue("apply") Mode mode,
      @Nullable Resource location,
      @Nullable String writeIndexYaml,
      @Nullable String writeFile) {}

  StoreOptions toOptions() {
    StoreOptions options = StoreOptions.defaults();
    options =
        options
            .timeout(requireNonNullElse(timeout, options.timeout()))
            .catalogLease(
                requireNonNullElse(catalogLease, options.catalogLease()),
                requireNonNullElse(commitTimeout, options.commitTimeout()))
            .concurrentGets(requireNonNullElse(concurrentGets, options.concurrentGets()));
    if (!cursorSecrets.isEmpty()) {
      options =
          options.cursorSecret(
              cursorSecrets.get(0), cursorSecrets.stream().skip(1).toArray(String[]::new));
    }
    return resendBlindWrites ? options.resendBlindWrites() : options;
  }

  /** Leaves out the secrets, and the URL, which may hold a password. */
  @Override
  public String toString() {
    return "KindredProperties";
  }
}
