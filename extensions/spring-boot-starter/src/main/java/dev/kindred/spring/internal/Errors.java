package dev.kindred.spring.internal;

import dev.kindred.AlreadyExistsException;
import dev.kindred.BatchException;
import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.DeadlineExceededException;
import dev.kindred.DuplicateValueException;
import dev.kindred.FeatureRequiredException;
import dev.kindred.FieldMismatchException;
import dev.kindred.IndexNotReadyException;
import dev.kindred.InvalidCursorException;
import dev.kindred.InvalidInputException;
import dev.kindred.LimitExceededException;
import dev.kindred.MissingIndexException;
import dev.kindred.StoreException;
import dev.kindred.UnavailableException;
import dev.kindred.WriteResult;
import dev.kindred.spring.BadArgumentException;
import java.util.List;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.dao.TransientDataAccessResourceException;
import org.springframework.dao.TypeMismatchDataAccessException;
import org.springframework.dao.support.PersistenceExceptionTranslator;

/** Turns Kindred's exceptions into Spring's, keeping the message and the cause. */
public final class Errors implements PersistenceExceptionTranslator {
  @Override
  public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException failure) {
    return failure instanceof StoreException own ? translate(own) : null;
  }

  public static DataAccessException translate(StoreException failure) {
    StoreException kind = failure instanceof BatchException batch ? gravest(batch) : failure;
    String message = String.valueOf(failure.getMessage());
    if (kind instanceof AlreadyExistsException || kind instanceof DuplicateValueException) {
      return new DuplicateKeyException(message, failure);
    } else if (kind instanceof ConflictException) {
      return new OptimisticLockingFailureException(message, failure);
    } else if (kind instanceof DeadlineExceededException) {
      return new QueryTimeoutException(message, failure);
    } else if (kind instanceof UnavailableException) {
      return new TransientDataAccessResourceException(message, failure);
    } else if (kind instanceof InvalidCursorException) {
      return new BadArgumentException(message, failure);
    } else if (kind instanceof LimitExceededException) {
      return new DataIntegrityViolationException(message, failure);
    } else if (kind instanceof InvalidInputException) {
      return new InvalidDataAccessApiUsageException(message, failure);
    } else if (kind instanceof FieldMismatchException) {
      return new TypeMismatchDataAccessException(message, failure);
    } else if (kind instanceof MissingIndexException
        || kind instanceof IndexNotReadyException
        || kind instanceof FeatureRequiredException) {
      return new InvalidDataAccessResourceUsageException(message, failure);
    }
    // An unknown outcome belongs here too: it must not look like something to try again.
    return new DataAccessResourceFailureException(message, failure);
  }

  /** A failure whose outcome is unknown, if the batch has one, and otherwise its first. */
  private static StoreException gravest(BatchException batch) {
    List<StoreException> failures =
        batch.results().stream().map(WriteResult::error).filter(Objects::nonNull).toList();
    return failures.stream()
        .filter(CommitUnknownException.class::isInstance)
        .findFirst()
        .orElse(failures.get(0));
  }

  /** The same elements, translating what fails while they are fetched. */
  public static <T> Stream<T> translating(Stream<T> stream) {
    Spliterator<T> source = stream.spliterator();
    return StreamSupport.stream(
        new Spliterators.AbstractSpliterator<T>(Long.MAX_VALUE, Spliterator.ORDERED) {
          @Override
          public boolean tryAdvance(Consumer<? super T> action) {
            try {
              return source.tryAdvance(action);
            } catch (StoreException e) {
              throw translate(e);
            }
          }
        },
        false);
  }
}
