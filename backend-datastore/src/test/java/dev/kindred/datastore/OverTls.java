package dev.kindred.datastore;

import com.google.auth.oauth2.AccessToken;
import com.google.auth.oauth2.OAuth2Credentials;
import com.google.cloud.datastore.Datastore;
import com.google.cloud.datastore.DatastoreOptions;
import com.google.cloud.datastore.v1.DatastoreSettings;
import com.google.cloud.grpc.GrpcTransportOptions;
import dev.kindred.testing.TestServer;
import io.grpc.netty.shaded.io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import javax.net.ssl.SSLException;

/**
 * Reaches a strict server the way production reaches the service: TLS, a token and a pool of
 * channels.
 */
final class OverTls {
  private OverTls() {}

  static DatastoreBackend open(String project, TestServer server) {
    String address = server.hostAndPort();
    DatastoreOptions options =
        DatastoreOptions.newBuilder()
            .setProjectId(project)
            .setTransportOptions(GrpcTransportOptions.newBuilder().build())
            .setHost("https://" + address)
            .setCredentials(OAuth2Credentials.create(new AccessToken("dummy", null)))
            .setChannelProvider(
                DatastoreSettings.defaultGrpcTransportProviderBuilder()
                    .setEndpoint(address)
                    .setChannelConfigurator(channel -> trusting((NettyChannelBuilder) channel))
                    .build())
            .build();
    // Only its options: the vendor's own gRPC client would go to the service, whatever the host.
    Datastore settingsOnly =
        (Datastore)
            Proxy.newProxyInstance(
                Datastore.class.getClassLoader(),
                new Class<?>[] {Datastore.class},
                (self, method, arguments) -> options);
    return DatastoreBackend.builder(settingsOnly).open();
  }

  private static NettyChannelBuilder trusting(NettyChannelBuilder channel) {
    try {
      return channel
          .proxyDetector(address -> null)
          .sslContext(GrpcSslContexts.forClient().trustManager(TestServer.trustManager()).build());
    } catch (SSLException e) {
      throw new UncheckedIOException(e);
    }
  }
}
