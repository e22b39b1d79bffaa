package dev.kindred.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A child process that listens on a loopback port and does not outlive this JVM. */
final class ServerProcess {
  static final String LOOPBACK = "127.0.0.1";
  private static final Duration START_LIMIT = Duration.ofMinutes(3);
  private static final String LOG = "server.log";
  private static final int FIRST_PORT = 10_000;
  private static final int PORTS = 22_000;

  /** Each JVM counts from a place of its own, so that two rarely want one port at one time. */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(new SecureRandom().nextInt(PORTS));

  private static final Set<ServerProcess> RUNNING = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> RUNNING.forEach(ServerProcess::stop)));
  }

  private final Launcher launcher;
  private final Process process;
  private final Path directory;

  private ServerProcess(Launcher launcher, int port, Path directory)
      throws IOException, InterruptedException {
    this.launcher = launcher;
    this.directory = directory;
    this.process =
        new ProcessBuilder(launcher.command(port, directory))
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve(LOG).toFile())
            .start();
  }

  /** Starts a server and waits until it accepts connections. */
  static ServerProcess start(Launcher launcher, int port) throws IOException, InterruptedException {
    return start(launcher, port, Files.createTempDirectory("kindred-server"));
  }

  private static ServerProcess start(Launcher launcher, int port, Path directory)
      throws IOException, InterruptedException {
    ServerProcess server = null;
    try {
      server = new ServerProcess(launcher, port, directory);
      RUNNING.add(server);
      server.awaitPort(port);
      return server;
    } catch (IOException | InterruptedException | RuntimeException e) {
      if (server != null) {
        server.stop();
      }
      Machine.delete(directory);
      throw e;
    }
  }

  /**
   * A port that is free, and likely to stay so while a server starts. One that the system picked
   * could be given to another socket meanwhile, so it comes from below the range that systems use.
   */
  static int freePort() throws IOException {
    for (int tries = 1; ; tries++) {
      int port = FIRST_PORT + Math.floorMod(NEXT_PORT.getAndIncrement(), PORTS);
      try (ServerSocket socket = new ServerSocket()) {
        socket.bind(new InetSocketAddress(LOOPBACK, port));
        return port;
      } catch (BindException taken) {
        if (tries == PORTS) {
          throw taken;
        }
      }
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Kills the server with no warning, and starts another on the files that it leaves. */
  synchronized ServerProcess crash(int port) throws IOException, InterruptedException {
    kill();
    return start(launcher, port, directory);
  }

  /** The parent goes first, so that it replaces no child. */
  private void kill() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
    RUNNING.remove(this);
  }

  /** Kills the process: these servers keep nothing that a clean exit would save. */
  synchronized void stop() {
    try {
      try {
        if (process.isAlive()) {
          launcher.quit(process);
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } finally {
        kill();
      }
      Machine.delete(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void awaitPort(int port) throws IOException, InterruptedException {
    long started = System.nanoTime();
    while (true) {
      try (Socket probe = new Socket()) {
        probe.connect(new InetSocketAddress(LOOPBACK, port));
        if (launcher.isReady(directory)) {
          return;
        }
        throw new IOException("It is still starting");
      } catch (IOException notYet) {
        if (!process.isAlive() || System.nanoTime() - started > START_LIMIT.toNanos()) {
          String output = new String(Files.readAllBytes(directory.resolve(LOG)), UTF_8);
          throw new IOException("it never opened its port. Its output:\n" + output, notYet);
        }
        Thread.sleep(25);
      }
    }
  }
}
