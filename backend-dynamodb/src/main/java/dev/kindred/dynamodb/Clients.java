package dev.kindred.dynamodb;

import dev.kindred.InvalidInputException;
import dev.kindred.StoreException;
import dev.kindred.spi.StoreUrl;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.DynamoDbClientBuilder;
import software.amazon.awssdk.services.dynamodb.DynamoDbServiceClientConfiguration;
import software.amazon.awssdk.services.dynamodb.streams.DynamoDbStreamsClient;

/** Builds the SDK client of a backend that was not given one. */
final class Clients {
  private static final int CONNECTIONS = 256;
  private static final String STS = "software.amazon.awssdk.services.sts.StsClient";

  private Clients() {}

  /** The {@code endpoint} parameter, if it is an https address. */
  static Optional<URI> privateEndpoint(StoreUrl url) {
    return url.parameter("endpoint")
        .filter(text -> text.startsWith("https://"))
        .map(Clients::endpoint);
  }

  static URI endpoint(String text) {
    try {
      return new URI(text).parseServerAuthority();
    } catch (URISyntaxException e) {
      throw new InvalidInputException(
          "The DynamoDB endpoint is not a valid address: " + e.getReason());
    }
  }

  static DynamoDbClient open(StoreUrl url, TableName table) {
    DynamoDbClientBuilder builder = DynamoDbClient.builder();
    privateEndpoint(url).ifPresent(builder::endpointOverride);
    Emulator.address(url, System.getenv())
        .ifPresent(address -> builder.endpointDiscoveryEnabled(false));
    return build(builder, url, table);
  }

  /** A private endpoint serves only the tables, and an emulator their streams too. */
  static DynamoDbStreamsClient openStreams(StoreUrl url, TableName table) {
    return build(DynamoDbStreamsClient.builder(), url, table);
  }

  private static <C, B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>> C build(
      B builder, StoreUrl url, TableName table) {
    Optional<String> region = url.parameter("region").or(table::region);
    if (region.isPresent() && !region.get().matches("[a-z0-9-]{1,63}")) {
      throw url.malformed("the region must be a name such as eu-west-1");
    } else if (table.region().isPresent() && !table.region().equals(region)) {
      throw url.malformed("the table's ARN names another region");
    }
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder().maxConnections(CONNECTIONS).tcpKeepAlive(true);
    builder
        .httpClientBuilder(new Connections.Factory(http))
        .overrideConfiguration(options -> options.retryStrategy(AwsRetryStrategy.doNotRetry()));
    Emulator.address(url, System.getenv())
        .ifPresentOrElse(
            address -> Emulator.isolate(address, builder, http), () -> requireSts(System.getenv()));
    region.map(Region::of).ifPresent(builder::region);
    try {
      return builder.build();
    } catch (SdkException e) {
      throw new InvalidInputException(
          "Cannot set up the DynamoDB client; if it lacks a region, add ?region=R to the store URL. "
              + e.getMessage(),
          e);
    }
  }

  /** Without that module the SDK passes over a web identity, and goes on to the machine's role. */
  static void requireSts(Map<String, String> environment) {
    if (environment.containsKey("AWS_WEB_IDENTITY_TOKEN_FILE")
        && !environment.containsKey("AWS_ACCESS_KEY_ID")) {
      try {
        Class.forName(STS);
      } catch (ClassNotFoundException e) {
        throw new StoreException(
            "AWS_WEB_IDENTITY_TOKEN_FILE is set, but the SDK cannot use it. Add the dependency software.amazon.awssdk:sts, or unset the variable.",
            e);
      }
    }
  }

  /** How a client is set up; empty for a wrapper that does not say. */
  static Optional<DynamoDbServiceClientConfiguration> configuration(DynamoDbClient client) {
    try {
      return Optional.ofNullable(client.serviceClientConfiguration());
    } catch (UnsupportedOperationException e) {
      return Optional.empty();
    }
  }
}
