package dev.kindred.testing;

import static dev.kindred.testing.ServerProcess.LOOPBACK;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs PostgreSQL on a new cluster, or on a copy of another server.
 *
 * @param primary the server to follow as a standby, if any
 */
record PostgresqlLauncher(Machine machine, @Nullable TestServer primary) implements Launcher {
  private static final Path DEBIAN = Path.of("/usr/lib/postgresql");

  /** The server refuses to run as root. */
  private static final int NOBODY = 65534;

  private static final String SETTINGS =
      """
      listen_addresses = '%s'
      unix_socket_directories = ''
      dynamic_shared_memory_type = mmap
      max_connections = 300
      fsync = off
      """
          .formatted(LOOPBACK);

  private static final String ACCESS =
      """
      host all,replication postgres 127.0.0.1/32 trust
      host all all 127.0.0.1/32 scram-sha-256
      """;

  @Override
  public List<String> command(int port, Path directory) throws IOException, InterruptedException {
    Path data = directory.resolve("data");
    if (!Files.exists(data)) {
      if (isRoot()) {
        Files.setAttribute(directory, "unix:uid", NOBODY);
      }
      if (primary == null) {
        run(directory, program("initdb", "-Ddata", "-Upostgres", "-EUTF8", "--no-locale", "-N"));
        Files.writeString(data.resolve("postgresql.conf"), SETTINGS, StandardOpenOption.APPEND);
        Files.writeString(data.resolve("pg_hba.conf"), ACCESS);
      } else {
        String source = "-dpostgresql://postgres@" + primary.hostAndPort();
        run(directory, program("pg_basebackup", "-Ddata", source, "-R", "-cfast", "-N"));
      }
    }
    // After a crash, this names a process that is gone.
    Files.deleteIfExists(data.resolve("postmaster.pid"));
    return program("postgres", "-Ddata", "-p" + port);
  }

  /** The port opens before the server takes sessions. */
  @Override
  public boolean isReady(Path directory) throws IOException {
    String status = Files.readString(directory.resolve("data/postmaster.pid"));
    return status.contains("\nready") || status.contains("\nstandby");
  }

  /** A server that is killed leaves a segment of shared memory behind; one that quits does not. */
  @Override
  public void quit(Process server) throws IOException, InterruptedException {
    new ProcessBuilder("sh", "-c", "kill -QUIT " + server.pid()).start().waitFor();
    server.waitFor(10, TimeUnit.SECONDS);
  }

  /** PgBouncer in transaction mode, which gives a client another session whenever it can. */
  static Launcher pooler(Machine machine, TestServer server) {
    return (port, directory) -> {
      String settings =
          """
          [databases]
          * = host=%s port=%d user=postgres
          [pgbouncer]
          listen_addr = %1$s
          listen_port = %d
          unix_socket_dir =
          auth_type = any
          pool_mode = transaction
          server_round_robin = 1
          ignore_startup_parameters = extra_float_digits
          """
              .formatted(LOOPBACK, server.start().port(), port);
      Files.writeString(directory.resolve("pgbouncer.ini"), settings);
      Path debian = Path.of("/usr/sbin/pgbouncer");
      String program = Files.exists(debian) ? debian.toString() : machine.require("pgbouncer");
      return isRoot()
          ? List.of(program, "-u", "nobody", "pgbouncer.ini")
          : List.of(program, "pgbouncer.ini");
    };
  }

  private List<String> program(String name, String... arguments) throws IOException {
    List<String> command = new ArrayList<>();
    if (isRoot()) {
      Collections.addAll(
          command,
          machine.require("setpriv"),
          "--reuid=" + NOBODY,
          "--regid=" + NOBODY,
          "--clear-groups");
    }
    command.add(newestOfDebian(name).orElseGet(() -> machine.require(name)));
    Collections.addAll(command, arguments);
    return command;
  }

  /** Debian keeps the server's programs off the PATH, in a folder for each version. */
  private static Optional<String> newestOfDebian(String name) throws IOException {
    try (Stream<Path> versions = Files.isDirectory(DEBIAN) ? Files.list(DEBIAN) : Stream.empty()) {
      return versions
          .filter(version -> Files.isExecutable(version.resolve("bin/postgres")))
          .max(Comparator.naturalOrder())
          .map(version -> version.resolve("bin").resolve(name).toString());
    }
  }

  private static boolean isRoot() {
    return System.getProperty("user.name").equals("root");
  }

  private static void run(Path directory, List<String> command)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command + " failed:\n" + output);
    }
  }
}
