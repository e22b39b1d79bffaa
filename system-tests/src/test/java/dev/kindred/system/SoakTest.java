package dev.kindred.system;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kindred.system.soak.Soak;
import dev.kindred.testing.DelayProxy;
import dev.kindred.testing.Fault;
import dev.kindred.testing.FaultProxy;
import dev.kindred.testing.FaultRule;
import dev.kindred.testing.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs a {@link Soak} of each backend, side by side, with faults at the wire if it has one. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "Descriptors are read from /proc")
@EnabledIfSystemProperty(
    named = "soak.seconds",
    matches = ".+",
    disabledReason = "It is random, and long")
class SoakTest {
  private static final long SECONDS = Long.getLong("soak.seconds", 0);
  private static final Duration LIMIT = Duration.ofSeconds(SECONDS).plusMinutes(10);
  private static final Duration BETWEEN_RESETS = Duration.ofSeconds(5);

  /** The gRPC proxy logs a stack trace for each reply that a reset cuts off. */
  private static final Logger PROXY =
      Logger.getLogger("io.grpc.netty.shaded.io.grpc.netty.NettyServerHandler");

  @BeforeAll
  static void quietTheProxy() {
    PROXY.setLevel(Level.SEVERE);
  }

  @ParameterizedTest
  @EnumSource
  @Execution(ExecutionMode.CONCURRENT)
  void nothingLeaksAndNothingIsLost(Backends backend, @TempDir Path folder) throws Exception {
    soak(backend, folder, List.of());
  }

  @ParameterizedTest
  @EnumSource
  @Execution(ExecutionMode.CONCURRENT)
  void norWithACacheAMoveAFeedAndATally(Backends backend, @TempDir Path folder) throws Exception {
    soak(
        backend,
        folder,
        List.of(
            "-Dsoak.target=" + Backends.SQLITE.emptyUrl(folder),
            "-Dsoak.redis=redis://" + TestServers.redis().hostAndPort()));
  }

  private static void soak(Backends backend, Path folder, List<String> layers) throws Exception {
    String url = backend.emptyUrl(folder);
    String endpoint = Backends.serverOf(url).orElse(null);
    if (endpoint == null) {
      run(backend, layers, () -> {}, layers.isEmpty() ? "400" : "100", url);
      return;
    }
    try (FaultProxy proxy = backend.proxyTo(endpoint);
        DelayProxy link = DelayProxy.tcp(proxy.endpoint(), Duration.ZERO)) {
      FaultRule faults =
          proxy
              .on(request -> ThreadLocalRandom.current().nextInt(Soak.FAULT_ODDS) == 0)
              .always((request, upstream) -> anyFault(backend).apply(request, upstream));
      String faulty = url.replace(endpoint, "127.0.0.1:" + link.port());
      int resets =
          run(backend, layers, link::resetConnections, layers.isEmpty() ? "40" : "10", url, faulty);
      System.out.printf(
          "%s: %d faults in %d requests, %d resets%n",
          backend, faults.hits(), proxy.count(), resets);
      assertThat(faults.hits()).isPositive();
    }
  }

  private static Fault anyFault(Backends backend) {
    List<String> errors =
        switch (backend) {
          case DYNAMODB -> List.of("ServiceUnavailable", "InternalServerError");
          case POSTGRESQL -> List.of("40P01", "57P01");
          default -> List.of("UNAVAILABLE", "DEADLINE_EXCEEDED");
        };
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return switch (random.nextInt(6)) {
      case 0 -> Fault.dropRequest();
      case 1 -> Fault.dropReply();
      case 2 -> Fault.throttle();
      case 3 -> Fault.delay(Duration.ofMillis(random.nextInt(500)));
      case 4 -> Fault.error(errors.get(0), "Injected");
      default -> Fault.errorAfterApplying(errors.get(1), "Injected");
    };
  }

  /** Runs the soak's JVM to its end, and returns how often it ran {@code reset} meanwhile. */
  private static int run(
      Backends backend, List<String> layers, Runnable reset, String rate, String... urls)
      throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+UseSerialGC",
                "-XX:MarkSweepAlwaysCompactCount=1",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Soak.class.getName(),
                Long.toString(SECONDS),
                System.getProperty("soak.rate", rate)));
    command.addAll(1, layers);
    command.addAll(List.of(urls));
    Path log =
        Files.createDirectories(Path.of("target", "soak"))
            .resolve(backend + (layers.isEmpty() ? "" : "-layers") + ".txt");
    Process soak =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      int resets = 0;
      for (; !soak.waitFor(BETWEEN_RESETS.toMillis(), MILLISECONDS); resets++) {
        assertThat(BETWEEN_RESETS.multipliedBy(resets)).as("see %s", log).isLessThan(LIMIT);
        reset.run();
      }
      assertThat(soak.exitValue()).as("%s", Files.readString(log)).isZero();
      System.out.print(backend + ":\n" + Files.readString(log).indent(2));
      return resets;
    } finally {
      soak.destroyForcibly();
    }
  }
}
