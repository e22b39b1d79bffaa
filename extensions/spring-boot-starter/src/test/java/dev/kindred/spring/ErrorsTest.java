package dev.kindred.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.BatchException;
import dev.kindred.CommitUnknownException;
import dev.kindred.ConflictException;
import dev.kindred.Key;
import dev.kindred.StoreException;
import dev.kindred.WriteResult;
import dev.kindred.spring.internal.Errors;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.dao.NonTransientDataAccessException;
import org.springframework.dao.OptimisticLockingFailureException;

class ErrorsTest {
  @Test
  void anUnknownOutcomeNeverLooksSafeToRepeat() {
    Key key = Key.of("Order", 1);
    StoreException unknown = new CommitUnknownException(key, null);
    WriteResult lost = new WriteResult(key, new ConflictException("stale"));
    assertThat(Errors.translate(new BatchException(List.of(lost))))
        .isInstanceOf(OptimisticLockingFailureException.class);
    assertThat(Errors.translate(unknown))
        .isInstanceOf(NonTransientDataAccessException.class)
        .hasCause(unknown);
    assertThat(Errors.translate(new BatchException(List.of(lost, new WriteResult(key, unknown)))))
        .isInstanceOf(NonTransientDataAccessException.class);
  }
}
