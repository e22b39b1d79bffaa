package dev.kindred.dynamodb;

import dev.kindred.spi.StoreUrl;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.apache5.ProxyConfiguration;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;

/** All that is done differently for an emulator. DynamoDB itself pays for none of it. */
final class Emulator {
  private volatile boolean mayOmitFailedItems;

  /** A server that is reached over plain HTTP, or by a client that does not say, may be one. */
  Emulator(DynamoDbClient client) {
    mayOmitFailedItems =
        Clients.configuration(client)
            .map(
                configuration ->
                    configuration
                        .endpointOverride()
                        .filter(uri -> "http".equals(uri.getScheme()))
                        .isPresent())
            .orElse(true);
  }

  /**
   * The stored item, given the one that came with a failed condition. Some emulators return none,
   * so an absent one is read again until the server has shown that it is not among them.
   */
  Item failedItem(Item returned, Supplier<Item> read) {
    if (!returned.equals(Item.NONE)) {
      mayOmitFailedItems = false;
      return returned;
    }
    return mayOmitFailedItems ? read.get() : returned;
  }

  /**
   * The emulator that the URL names, or else one of the SDK's endpoint variables. An https endpoint
   * is a real one, such as that of a VPC.
   */
  static Optional<URI> address(StoreUrl url, Map<String, String> environment) {
    if (Clients.privateEndpoint(url).isPresent()) {
      return Optional.empty();
    }
    String variable =
        environment.getOrDefault(
            "AWS_ENDPOINT_URL_DYNAMODB", environment.getOrDefault("AWS_ENDPOINT_URL", ""));
    return url.endpoint()
        .map(address -> "http://" + address)
        .or(() -> Optional.of(variable).filter(text -> text.startsWith("http://")))
        .map(Clients::endpoint);
  }

  /** Each setting that is left open is looked for in the environment, or on the metadata host. */
  static void isolate(URI address, AwsClientBuilder<?, ?> client, Apache5HttpClient.Builder http) {
    http.proxyConfiguration(
        ProxyConfiguration.builder()
            .useEnvironmentVariableValues(false)
            .useSystemPropertyValues(false)
            .build());
    client
        .overrideConfiguration(
            client.overrideConfiguration().toBuilder()
                .defaultProfileFile(ProfileFile.aggregator().build())
                .build())
        .endpointOverride(address)
        .region(Region.US_EAST_1)
        .defaultsMode(DefaultsMode.LEGACY)
        .fipsEnabled(false)
        .dualstackEnabled(false)
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("emulator", "emulator")));
  }
}
