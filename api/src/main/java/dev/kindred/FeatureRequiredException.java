package dev.kindred;

/**
 * The store uses something that this process would get wrong, such as a move or a shared cache.
 * Nothing was written. The message says how to open the store instead.
 */
public final class FeatureRequiredException extends StoreException {
  private static final long serialVersionUID = 1;

  private final String feature;

  public FeatureRequiredException(String feature, String message) {
    super(message);
    this.feature = feature;
  }

  /** The name of what the process lacks. */
  public String feature() {
    return feature;
  }
}
