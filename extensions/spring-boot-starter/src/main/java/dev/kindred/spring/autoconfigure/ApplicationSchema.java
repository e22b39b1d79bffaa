package dev.kindred.spring.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import dev.kindred.Declaration;
import dev.kindred.IndexNotReadyException;
import dev.kindred.MappingProfile;
import dev.kindred.Schema;
import dev.kindred.SchemaDiff;
import dev.kindred.SchemaFiles;
import dev.kindred.Store;
import dev.kindred.spring.internal.repository.DerivedIndexes;
import dev.kindred.spring.internal.worker.Handlers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.io.Resource;

/** All that the application declares: in beans, in a file, and by its handlers and repositories. */
final class ApplicationSchema {
  private final KindredProperties.SchemaSettings settings;
  final Schema schema;

  ApplicationSchema(
      ConfigurableListableBeanFactory beans,
      MappingProfile profile,
      KindredProperties.SchemaSettings settings)
      throws IOException {
    this.settings = settings;
    Schema declared =
        Schema.of(
            Schema.of(beans.getBeansOfType(Declaration.class, true, false).values()),
            read(settings.location()),
            Handlers.schema(beans, profile));
    this.schema = Schema.of(declared, Schema.of(DerivedIndexes.of(beans, profile, declared)));
  }

  private static Schema read(@Nullable Resource file) throws IOException {
    if (file == null) {
      return Schema.of();
    }
    try (InputStream in = file.getInputStream()) {
      return SchemaFiles.read(in, requireNonNullElse(file.getFilename(), file.getDescription()));
    }
  }

  /** Writes the files that the settings ask for. */
  void write() throws IOException {
    if (settings.writeIndexYaml() != null) {
      Files.writeString(Path.of(settings.writeIndexYaml()), SchemaFiles.toIndexYaml(schema));
    }
    if (settings.writeFile() != null) {
      Files.writeString(Path.of(settings.writeFile()), SchemaFiles.toYaml(schema));
    }
  }

  /** Returns once the store has the schema. */
  void require(Store store) {
    if (settings.mode() == KindredProperties.Mode.APPLY) {
      store.applySchema();
      return;
    }
    SchemaDiff diff = store.admin().diff();
    if (!diff.isApplied()) {
      throw new IndexNotReadyException(
          "kindred.schema.mode is check, and the store lacks "
              + Schema.of(diff.missing(), diff.unfinished())
              + ". Start once with the mode apply, or apply the file of kindred.schema.write-file with the command line.");
    }
  }
}
