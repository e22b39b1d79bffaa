package dev.kindred.jobs;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Key;
import dev.kindred.Repository;
import dev.kindred.Store;
import dev.kindred.Versioned;
import dev.kindred.Write;
import dev.kindred.spi.SystemKeys;
import dev.kindred.spi.support.SystemRecords;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What a job does with one entity. */
sealed interface Action {
  String verb();

  /** The name under which it counts what it did. */
  String counted();

  /**
   * The write for an entity, or null for none.
   *
   * @param byValue whether the entity was selected by its values, which a live write may change
   */
  @Nullable Write decide(Versioned<Entity> row, boolean byValue);

  /** Tells this action from others, so that no checkpoint of another is resumed. */
  default String definition() {
    return verb();
  }

  /** Readies a run that keeps a checkpoint, and returns what else that must match to be resumed. */
  default String begin(String job) {
    return "";
  }

  /** Undoes {@link #begin}. */
  default void end(String job) {}

  /** Runs when the job has reached every entity, and none failed. */
  default void complete() {}

  record Resave(Repository<?> repository) implements Action {
    @Override
    public String verb() {
      return "resave";
    }

    @Override
    public String definition() {
      return verb() + " " + repository.mapper();
    }

    @Override
    public String counted() {
      return "rewritten";
    }

    @Override
    public @Nullable Write decide(Versioned<Entity> row, boolean byValue) {
      Entity saved = repository.mapper().resave(row.value());
      return saved.equals(row.value()) ? null : Write.put(saved).ifUnchanged(row.version());
    }

    @Override
    public void complete() {
      repository.markResaved();
    }
  }

  record Delete() implements Action {
    @Override
    public String verb() {
      return "delete";
    }

    @Override
    public String counted() {
      return "deleted";
    }

    @Override
    public Write decide(Versioned<Entity> row, boolean byValue) {
      Write delete = Write.delete(row.value().key());
      return byValue ? delete.ifUnchanged(row.version()) : delete;
    }
  }

  record Rewrite(UnaryOperator<Entity> function) implements Action {
    @Override
    public String verb() {
      return "rewrite";
    }

    @Override
    public String counted() {
      return "rewritten";
    }

    @Override
    public @Nullable Write decide(Versioned<Entity> row, boolean byValue) {
      Entity result = function.apply(row.value());
      if (row.value().equals(result)) {
        return null;
      } else if (result == null || !result.hasKey() || !result.key().equals(row.value().key())) {
        throw new InvalidInputException("The function must return an entity with the same key");
      } else if (!result.equals(function.apply(result))) {
        throw new InvalidInputException(
            "The function changes its own result, so a resumed job would apply it twice. Have it set a property, and return entities that have it as they are.");
      }
      return Write.put(result).ifUnchanged(row.version());
    }
  }

  record Copy(Store target) implements Action {
    @Override
    public String verb() {
      return "copy";
    }

    /** A token in the target, which another target lacks, as does one that has been made anew. */
    @Override
    public String begin(String job) {
      Key key = token(job);
      Store system = target.system();
      Entity token = system.get(key).orElse(null);
      if (token == null) {
        token =
            SystemRecords.builder(key, 1).setUnindexed("id", UUID.randomUUID().toString()).build();
        system.put(token);
      }
      return " into " + SystemRecords.readable(token, 1).getString("id");
    }

    @Override
    public void end(String job) {
      target.system().delete(token(job));
    }

    private static Key token(String job) {
      return SystemKeys.of("Local.CopyTarget", job);
    }

    @Override
    public String counted() {
      return "copied";
    }

    @Override
    public Write decide(Versioned<Entity> row, boolean byValue) {
      return Write.put(row.value());
    }
  }

  record Visit(Consumer<Entity> consumer) implements Action {
    @Override
    public String verb() {
      return "visit";
    }

    @Override
    public String counted() {
      return "visited";
    }

    @Override
    public @Nullable Write decide(Versioned<Entity> row, boolean byValue) {
      consumer.accept(row.value());
      return null;
    }
  }
}
