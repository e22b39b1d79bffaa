package dev.kindred.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** How each wire protocol spells a success and an error. */
enum Protocol {
  AWS_JSON,
  GOOGLE_HTTP,
  GRPC,
  POSTGRESQL;

  static final String GRPC_MESSAGE = "grpc-message";

  /** The values of {@code google.rpc.Code}, with the HTTP status of each. */
  private enum GoogleCode {
    CANCELLED(1, 499),
    UNKNOWN(2, 500),
    INVALID_ARGUMENT(3, 400),
    DEADLINE_EXCEEDED(4, 504),
    NOT_FOUND(5, 404),
    ALREADY_EXISTS(6, 409),
    PERMISSION_DENIED(7, 403),
    RESOURCE_EXHAUSTED(8, 429),
    FAILED_PRECONDITION(9, 400),
    ABORTED(10, 409),
    OUT_OF_RANGE(11, 400),
    UNIMPLEMENTED(12, 501),
    INTERNAL(13, 500),
    UNAVAILABLE(14, 503),
    DATA_LOSS(15, 500),
    UNAUTHENTICATED(16, 401);

    final int number;
    final int httpStatus;

    GoogleCode(int number, int httpStatus) {
      this.number = number;
      this.httpStatus = httpStatus;
    }
  }

  String throttlingCode() {
    return switch (this) {
      case AWS_JSON -> "ProvisionedThroughputExceededException";
      case GOOGLE_HTTP, GRPC -> "RESOURCE_EXHAUSTED";
      case POSTGRESQL -> "40001";
    };
  }

  Reply success(byte[] body) {
    return this == GRPC || this == POSTGRESQL
        ? new Reply(0, Map.of(), List.of(body.clone()))
        : http(200, body.clone());
  }

  Reply error(String code, String message) {
    return switch (this) {
      case AWS_JSON -> awsError(code, message);
      case GOOGLE_HTTP -> googleError(GoogleCode.valueOf(code), message);
      case POSTGRESQL -> success(PostgresqlFaultProxy.error(code, message));
      case GRPC ->
          new Reply(GoogleCode.valueOf(code).number, Map.of(GRPC_MESSAGE, message), List.of());
    };
  }

  private Reply http(int status, byte[] body) {
    String type = this == AWS_JSON ? "application/x-amz-json-1.0" : "application/x-protobuf";
    return new Reply(status, Map.of("content-type", type), List.of(body));
  }

  private Reply awsError(String code, String message) {
    int status =
        switch (code) {
          case "InternalServerError" -> 500;
          case "ServiceUnavailable" -> 503;
          default -> 400;
        };
    String json =
        "{\"__type\":\"com.amazonaws.dynamodb.v20120810#%s\",\"message\":\"%s\"}"
            .formatted(escapeJson(code), escapeJson(message));
    return http(status, json.getBytes(UTF_8));
  }

  private static String escapeJson(String text) {
    return text.chars()
        .mapToObj(
            c -> c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : Character.toString(c))
        .collect(Collectors.joining());
  }

  /** Encodes the two fields of {@code google.rpc.Status}, to spare users a protobuf version. */
  private Reply googleError(GoogleCode code, String message) {
    byte[] text = message.getBytes(UTF_8);
    ByteArrayOutputStream status = new ByteArrayOutputStream();
    status.writeBytes(new byte[] {0x08, (byte) code.number, 0x12});
    int length = text.length;
    for (; length > 0x7f; length >>>= 7) {
      status.write(length | 0x80);
    }
    status.write(length);
    status.writeBytes(text);
    return http(code.httpStatus, status.toByteArray());
  }
}
