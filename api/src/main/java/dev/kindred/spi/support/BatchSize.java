package dev.kindred.spi.support;

import dev.kindred.Entity;
import dev.kindred.InvalidInputException;
import dev.kindred.Limits;
import dev.kindred.Versioned;
import java.util.List;

/**
 * How many entities to read at once. It starts small, grows until a batch takes about 2 MB, and
 * halves after a failure. Not thread-safe.
 */
public final class BatchSize {
  private static final int FIRST = 16;
  private static final long BYTES = 2 << 20;
  private static final int SAMPLES = 16;

  private final int most;
  private int size;

  /** A size that never passes the given one. */
  public BatchSize(int most) {
    this.most = most;
    this.size = Math.min(FIRST, most);
  }

  public int get() {
    return size;
  }

  /** Adapts to the entities of a batch that was read. */
  public void observe(List<Versioned<Entity>> rows) {
    long bytes = 1;
    int sampled = 0;
    for (int i = 0; i < rows.size(); i += Math.max(1, rows.size() / SAMPLES)) {
      bytes += measure(rows.get(i).value());
      sampled++;
    }
    if (sampled > 0) {
      size = (int) Math.max(1, Math.min(Math.min(most, 8L * size), BYTES * sampled / bytes));
    }
  }

  public void shrink() {
    size = Math.max(1, size / 2);
  }

  /** The same size, for a range split off. */
  public BatchSize copy() {
    BatchSize copy = new BatchSize(most);
    copy.size = size;
    return copy;
  }

  private static int measure(Entity entity) {
    try {
      return entity.isPartial() ? entity.key().byteSize() : EntityCheck.measure(entity);
    } catch (InvalidInputException storedByAnotherClient) {
      return Limits.ENTITY_BYTES;
    }
  }
}
