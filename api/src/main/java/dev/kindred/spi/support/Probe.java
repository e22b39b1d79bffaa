package dev.kindred.spi.support;

import dev.kindred.StoreException;
import dev.kindred.spi.Backend;
import dev.kindred.spi.BackendProvider;
import dev.kindred.spi.StoreUrl;
import java.util.List;
import java.util.function.Function;

/**
 * One test of {@code kindred check}: something that Kindred assumes of a server, and how to find
 * out. A {@link StoreException} from the test is a failure, unless it only says that the server did
 * not answer.
 *
 * @param name a word by which a user can ask for it
 * @param subject what is assumed or asked
 * @param otherwise what a failure means for the user, and the way out
 */
public record Probe(
    String name, Role role, String subject, String otherwise, Function<Sandbox, Finding> test) {
  /** When a probe runs. */
  public enum Role {
    /** First, and if it fails, no other does. It leaves nothing in the store. */
    READ_GATE,
    /** As above, but it writes. */
    WRITE_GATE,
    USUAL,
    /** Last, and only where its large writes are unlikely to throttle an application's. */
    HEAVY
  }

  /** What can come of a probe. */
  public enum Verdict {
    HELD,
    FAILED,
    /** A fact about the server, with either answer to which Kindred is right. */
    LEARNED,
    UNTESTED
  }

  /** A verdict, with sentences that say what was seen. They may be empty. */
  public record Finding(Verdict verdict, String detail) {
    public static final Finding HELD = new Finding(Verdict.HELD, "");

    public static Finding failed(String detail) {
      return new Finding(Verdict.FAILED, detail);
    }

    public static Finding heldIf(boolean held, String orElse) {
      return held ? HELD : failed(orElse);
    }

    public static Finding learned(String detail) {
      return new Finding(Verdict.LEARNED, detail);
    }

    public static Finding untested(String reason) {
      return new Finding(Verdict.UNTESTED, reason);
    }
  }

  /** A {@link BackendProvider} that has probes of its own, for what the SPI cannot show. */
  public interface Source {
    /** The probes for a URL of its scheme. The backend is the one that a sandbox will be on. */
    List<Probe> probes(StoreUrl url, Backend backend);

    /** Whether the store's throughput is fixed, so that large writes would use it up. */
    default boolean hasFixedThroughput(Sandbox sandbox) {
      return false;
    }

    /**
     * Removes what the backend keeps about a sandbox, once its entities are deleted. Safe to
     * repeat.
     */
    default void forget(Sandbox sandbox) {}
  }

  public static Probe of(
      String name, String subject, String otherwise, Function<Sandbox, Finding> test) {
    return new Probe(name, Role.USUAL, subject, otherwise, test);
  }

  /** A probe that expects no particular answer. */
  public static Probe question(String name, String subject, Function<Sandbox, Finding> test) {
    return of(name, subject, "", test);
  }

  /** Names what no client can test, so that the report is honest about it. */
  public static Probe outOfReach(String name, String subject, String reason) {
    return question(name, subject, sandbox -> Finding.untested(reason));
  }

  public boolean isGate() {
    return role == Role.READ_GATE || role == Role.WRITE_GATE;
  }

  public Probe as(Role other) {
    return new Probe(name, other, subject, otherwise, test);
  }
}
