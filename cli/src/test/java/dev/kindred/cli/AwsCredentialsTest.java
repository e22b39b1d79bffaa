package dev.kindred.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.auth.credentials.ProfileCredentialsProvider;
import software.amazon.awssdk.auth.credentials.WebIdentityTokenFileCredentialsProvider;

/**
 * The command line's class path has what the AWS SDK needs for each sort of credentials. They are
 * resolved in a process that knows only a made-up home, and a mock on loopback for every service.
 */
class AwsCredentialsTest {
  private static final String ROLE = "arn:aws:iam::123456789012:role/test";

  /** Prints the key that each provider gives. It never uses the default chain. */
  static final class Resolver {
    public static void main(String[] unused) {
      System.out.println(
          WebIdentityTokenFileCredentialsProvider.create().resolveCredentials().accessKeyId());
      for (String profile : List.of("role", "sso")) {
        System.out.println(
            ProfileCredentialsProvider.create(profile).resolveCredentials().accessKeyId());
      }
      System.exit(0);
    }
  }

  @Test
  void webIdentitiesRolesAndSingleSignOnResolve(@TempDir Path home) throws Exception {
    Files.writeString(home.resolve("token"), "a-web-token");
    Path cache = Files.createDirectories(home.resolve(".aws/sso/cache"));
    Files.writeString(
        cache.resolve(
            HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-1").digest("work".getBytes(UTF_8)))
                + ".json"),
        "{\"accessToken\": \"a-token\", \"expiresAt\": \"2999-01-01T00:00:00Z\"}");
    Files.writeString(
        home.resolve(".aws/config"),
        """
        [profile keys]
        aws_access_key_id = dummy
        aws_secret_access_key = dummy
        [profile role]
        role_arn = %s
        source_profile = keys
        region = eu-west-1
        [profile sso]
        sso_session = work
        sso_account_id = 123456789012
        sso_role_name = test
        [sso-session work]
        sso_region = eu-west-1
        sso_start_url = https://127.0.0.1/start
        """
            .formatted(ROLE));
    HttpServer mock =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext("/", AwsCredentialsTest::answer);
    mock.start();
    try {
      ProcessBuilder builder =
          new ProcessBuilder(
                  Cli.java(
                      "-Duser.home=" + home,
                      "-cp",
                      System.getProperty("java.class.path"),
                      Resolver.class.getName()))
              .redirectErrorStream(true);
      String address = "http://127.0.0.1:" + mock.getAddress().getPort();
      builder.environment().clear();
      builder
          .environment()
          .putAll(
              Map.of(
                  "HOME",
                  home.toString(),
                  "AWS_REGION",
                  "eu-west-1",
                  "AWS_EC2_METADATA_DISABLED",
                  "true",
                  "AWS_ENDPOINT_URL",
                  address,
                  "AWS_ENDPOINT_URL_STS",
                  address,
                  "AWS_ENDPOINT_URL_SSO",
                  address,
                  "AWS_ROLE_ARN",
                  ROLE,
                  "AWS_WEB_IDENTITY_TOKEN_FILE",
                  home.resolve("token").toString()));
      assertThat(new String(builder.start().getInputStream().readAllBytes(), UTF_8).lines())
          .containsSubsequence("AssumeRoleWithWebIdentity", "AssumeRole", "GetRoleCredentials");
    } finally {
      mock.stop(0);
    }
    assertThat(Class.forName("software.amazon.awssdk.services.signin.SigninClient")).isInterface();
  }

  /** Grants credentials whose key is the name of the operation. */
  private static void answer(HttpExchange exchange) throws IOException {
    String form = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    String reply =
        form.isEmpty()
            ? """
              {"roleCredentials": {"accessKeyId": "GetRoleCredentials", "secretAccessKey": "s",
               "sessionToken": "t", "expiration": 32000000000000}}
              """
            : """
              <ACTIONResponse><ACTIONResult><Credentials>
              <AccessKeyId>ACTION</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
              <SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
              </Credentials></ACTIONResult></ACTIONResponse>
              """
                .replace("ACTION", form.replaceFirst("(?s).*Action=(\\w+).*", "$1"));
    exchange.sendResponseHeaders(200, 0);
    try (exchange) {
      exchange.getResponseBody().write(reply.getBytes(UTF_8));
    }
  }
}
