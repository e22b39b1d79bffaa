package dev.kindred.spring.internal.repository;

import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.springframework.data.auditing.IsNewAwareAuditingHandler;
import org.springframework.data.domain.AuditorAware;

/**
 * Fills in {@code @CreatedDate}, {@code @LastModifiedBy} and their kin. The handler is no bean
 * itself, or other Spring Data modules would find it.
 */
public record Auditing(IsNewAwareAuditingHandler handler) {
  /** Audits by the store's clock, at the precision that it keeps. */
  public static Auditing of(Metamodel metamodel, Clock clock, AuditorAware<?> auditor) {
    IsNewAwareAuditingHandler handler = IsNewAwareAuditingHandler.from(metamodel);
    handler.setDateTimeProvider(() -> Optional.of(clock.instant().truncatedTo(ChronoUnit.MICROS)));
    handler.setAuditorAware(auditor);
    return new Auditing(handler);
  }
}
