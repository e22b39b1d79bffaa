package dev.kindred.dynamodb;

import dev.kindred.InvalidInputException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The name or the ARN of a table. Requests take either, and one of another account needs its ARN.
 */
record TableName(String text) {
  private static final Pattern FORM =
      Pattern.compile("(?:arn:[a-z-]+:dynamodb:([a-z0-9-]+):\\d{12}:table/)?[\\w.-]{3,255}");

  TableName {
    if (!FORM.matcher(text).matches()) {
      throw new InvalidInputException(
          "The name of a DynamoDB table takes 3 to 255 letters, digits, '.', '_' or '-'. Its ARN is arn:aws:dynamodb:REGION:ACCOUNT:table/NAME.");
    }
  }

  /** The region that an ARN names. */
  Optional<String> region() {
    Matcher parts = FORM.matcher(text);
    return Optional.ofNullable(parts.matches() ? parts.group(1) : null);
  }
}
