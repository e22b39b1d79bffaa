package dev.kindred.spi.support;

import dev.kindred.spi.Scan;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Keeps scans small on a server that limits them only in rows. The backend drops a reply that
 * passes {@link #LARGEST} and asks for fewer, and the kinds with large entities are remembered
 * here. Thread-safe.
 */
public final class ReplySizes {
  /** The most bytes of a reply of several rows that a backend should take in. */
  public static final int LARGEST = 4 * Scan.BYTES;

  /** By kind, how many entities make a reply of about {@link Scan#BYTES}. */
  private final Map<String, Integer> fitting = new ConcurrentHashMap<>();

  /** How many of the entities wanted to ask for. */
  public int limit(String kind, int wanted) {
    return Math.min(fitting.getOrDefault(kind, wanted), wanted);
  }

  /** Notes that the reply to a request with this limit was dropped. */
  public void overflowed(String kind, int limit) {
    fitting.put(kind, Math.max(1, limit / 32));
  }

  /** Notes a reply of whole entities. */
  public void received(String kind, int rows, long bytes) {
    if (rows > 0 && (bytes >= Scan.BYTES || fitting.containsKey(kind))) {
      fitting.put(
          kind,
          (int) Math.min(Integer.MAX_VALUE, (long) rows * Scan.BYTES / Math.max(1, bytes) + 1));
    }
  }
}
