package dev.kindred.cli.input;

/**
 * A scalar without quotes, whose type is still open: a JSON number or a plain YAML value. Parsed
 * files are trees of these, strings, booleans, nulls, lists, maps and finished values.
 *
 * @param decimal whether it is one of DynamoDB's numbers, any of which can be a key
 */
record Bare(String text, boolean decimal) {
  Bare(String text) {
    this(text, false);
  }

  @Override
  public String toString() {
    return text;
  }
}
