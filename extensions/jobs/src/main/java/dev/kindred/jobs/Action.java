package dev.kindred.jobs;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Repository;
import dev.kindred.Store;
import dev.kindred.Versioned;
import dev.kindred.Write;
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
