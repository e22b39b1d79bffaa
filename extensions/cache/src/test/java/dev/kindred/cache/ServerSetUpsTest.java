package dev.kindred.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kindred.InvalidInputException;
import dev.kindred.testing.TestServer;
import dev.kindred.testing.TestServers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Servers that are started otherwise than the shared one. */
class ServerSetUpsTest extends Fleet {
  /** Only so that these tests are skipped where it is not installed. */
  @RegisterExtension static final TestServer REDIS = TestServers.redis();

  private static final char[] SECRET = "secret".toCharArray();

  @TempDir Path folder;

  private int start(String... options) throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    List<String> command =
        new ArrayList<>(List.of("redis-server", "--bind", "127.0.0.1", "--save", ""));
    Stream.of(options).forEach(option -> command.add(option.replace("PORT", "" + port)));
    Process server =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    closeLater(() -> server.destroyForcibly().waitFor());
    assertThat(server.inputReader().lines().anyMatch(line -> line.contains("Ready to accept")))
        .isTrue();
    return port;
  }

  @Test
  void aClusterIsRefusedAtTheStart() throws IOException {
    int bus;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      bus = free.getLocalPort();
    }
    int port = start("--port", "PORT", "--cluster-enabled", "yes", "--cluster-port", "" + bus);

    assertThatThrownBy(() -> node(patient(port, Node.KIND)))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("part of a cluster");
  }

  @Test
  void aPrivateAuthorityAndAClientCertificateWorkForTheNamedHostOnly() throws Exception {
    SSLContext tls = selfSigned();
    int port =
        start(
            "--port 0 --tls-port PORT --tls-cert-file cert.pem --tls-key-file key.pem --tls-ca-cert-file cert.pem"
                .split(" "));
    Node secure =
        node(
            CacheOptions.redis("rediss://127.0.0.1:" + port, Node.KIND)
                .tls(tls)
                .timeout(Duration.ofSeconds(30)));
    secure.put(1);
    secure.awaitHit(1);

    Redis misnamed =
        new Redis(URI.create("rediss://localhost:" + port), Duration.ofSeconds(30), tls, null);
    closeLater(misnamed::close);
    assertThatThrownBy(misnamed::identify).hasStackTraceContaining("SSLHandshakeException");
  }

  /** Makes one certificate for the server, the client and their authority. */
  private SSLContext selfSigned() throws Exception {
    String options =
        "-genkeypair -keyalg EC -alias a -dname CN=test -ext san=ip:127.0.0.1 -storepass secret -keystore keys.p12";
    List<String> command =
        new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
    command.addAll(List.of(options.split(" ")));
    assertThat(new ProcessBuilder(command).directory(folder.toFile()).start().waitFor()).isZero();
    KeyStore keys = KeyStore.getInstance(folder.resolve("keys.p12").toFile(), SECRET);
    pem("cert.pem", "CERTIFICATE", keys.getCertificate("a").getEncoded());
    pem("key.pem", "PRIVATE KEY", keys.getKey("a", SECRET).getEncoded());
    KeyManagerFactory own = KeyManagerFactory.getInstance("PKIX");
    own.init(keys, SECRET);
    TrustManagerFactory trusted = TrustManagerFactory.getInstance("PKIX");
    trusted.init(keys);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
    return context;
  }

  private void pem(String name, String label, byte[] bytes) throws IOException {
    String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(bytes);
    Files.writeString(
        folder.resolve(name),
        "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n");
  }
}
