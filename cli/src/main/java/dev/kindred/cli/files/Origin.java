package dev.kindred.cli.files;

import dev.kindred.InvalidInputException;

/**
 * A file that rows come from.
 *
 * @param unit what its places are counted in, such as lines
 */
public record Origin(String name, String unit) {
  /** Such as "orders.csv, line 7". */
  public String at(long place) {
    return name + ", " + unit + " " + place;
  }

  public InvalidInputException error(long place, String problem) {
    return new InvalidInputException(at(place) + ": " + problem);
  }
}
