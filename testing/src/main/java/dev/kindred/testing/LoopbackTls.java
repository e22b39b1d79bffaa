package dev.kindred.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/** A self-signed certificate for 127.0.0.1, which the JDK's keytool makes once for each JVM. */
record LoopbackTls(SSLContext server, TrustManager trust) {
  private static final String PASSWORD = "loopback";
  private static @Nullable LoopbackTls made;

  static synchronized LoopbackTls get() {
    try {
      made = made == null ? of(generate()) : made;
      return made;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Could not make a certificate: " + e.getMessage(), e);
    }
  }

  private static KeyStore generate() throws IOException, GeneralSecurityException {
    Path directory = Files.createTempDirectory("kindred-tls");
    try {
      Path file = directory.resolve("keys.p12");
      Process keytool =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                  "-genkeypair",
                  "-keyalg",
                  "EC",
                  "-dname",
                  "CN=loopback",
                  "-ext",
                  "san=ip:" + ServerProcess.LOOPBACK,
                  "-storepass",
                  PASSWORD,
                  "-keystore",
                  file.toString())
              .redirectErrorStream(true)
              .start();
      String output = new String(keytool.getInputStream().readAllBytes(), UTF_8);
      if (keytool.onExit().join().exitValue() != 0) {
        throw new IOException(output);
      }
      return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
    } finally {
      Machine.delete(directory);
    }
  }

  private static LoopbackTls of(KeyStore store) throws GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
    SSLContext server = SSLContext.getInstance("TLS");
    server.init(keys.getKeyManagers(), null, null);
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return new LoopbackTls(server, trust.getTrustManagers()[0]);
  }

  /** Whether a client that sends this first wants TLS. */
  static boolean isHandshake(byte[] first) {
    return first.length > 0 && first[0] == 22;
  }

  /** Speaks TLS to a client whose first bytes have been read, and offers it HTTP/2. */
  Socket accept(Socket client, byte[] first) throws IOException {
    SSLSocket secure =
        (SSLSocket)
            server.getSocketFactory().createSocket(client, new ByteArrayInputStream(first), true);
    SSLParameters parameters = secure.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"h2"});
    secure.setSSLParameters(parameters);
    return secure;
  }
}
