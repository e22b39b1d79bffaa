package dev.kindred.system.release;

import dev.kindred.CompositeName;
import dev.kindred.Id;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** A mapped record with each type that the release could store. */
record Invoice(
    @Id CompositeName name,
    Status status,
    BigDecimal amount,
    float stars,
    char grade,
    Duration term,
    LocalDate day,
    LocalDateTime printed,
    LocalTime closing,
    YearMonth month,
    MonthDay yearly,
    Year year,
    ZonedDateTime sent,
    OffsetDateTime read,
    Period grace,
    BigInteger serial,
    UUID reference,
    URI link,
    Optional<String> note,
    Set<String> labels,
    List<List<Integer>> grid,
    Map<String, Long> taxes,
    Map<Long, String> lines,
    Payment payment) {
  enum Status {
    OPEN,
    PAID
  }

  sealed interface Payment {}

  record Card(String last4) implements Payment {}

  static Invoice sample() {
    ZonedDateTime time = ZonedDateTime.parse("2024-02-29T12:30:45+01:00[Europe/Paris]");
    return new Invoice(
        CompositeName.of("eu", 7L),
        Status.PAID,
        new BigDecimal("12.50"),
        4.9f,
        'A',
        Duration.ofDays(30),
        time.toLocalDate(),
        time.toLocalDateTime(),
        time.toLocalTime(),
        YearMonth.from(time),
        MonthDay.from(time),
        Year.from(time),
        time,
        time.toOffsetDateTime(),
        Period.ofMonths(1),
        BigInteger.TEN.pow(30),
        new UUID(1, 2),
        URI.create("https://example.com/7"),
        Optional.empty(),
        Set.of("export"),
        List.of(List.of(1, 2), List.of()),
        Map.of("vat", 20L, "city", 1L),
        Map.of(1L, "tea"),
        new Card("4242"));
  }
}
