package dev.kindred;

/** A cursor that is damaged, or belongs to another query or store. Start from the first page. */
public final class InvalidCursorException extends InvalidInputException {
  private static final long serialVersionUID = 1;

  public InvalidCursorException(String message) {
    super(message);
  }
}
