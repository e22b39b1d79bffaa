package dev.kindred.testing;

import static dev.kindred.testing.ServerProcess.LOOPBACK;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The command line of each server. */
record Launchers(Machine machine) {
  private static final String DYNALITE_VERSION = "4.0.0";
  private static final String MOTO_VERSION = "5.1.22";
  private static final List<String> FRONT_FILES =
      List.of(
          "front.js",
          "engine.js",
          "indexes.js",
          "limits.js",
          "strict.js",
          "throughput.js",
          "transactions.js");

  Launcher datastore(@Nullable String indexYaml) {
    return (port, directory) -> {
      List<String> command =
          javaEmulator("cloud-datastore-emulator", "CloudDatastore.jar", directory);
      Collections.addAll(
          command,
          "com.google.cloud.datastore.emulator.CloudDatastore",
          "start",
          "--host=" + LOOPBACK,
          "--port=" + port,
          "--testing",
          "--firestore_in_datastore_mode",
          "--enable_entity_groups=false");
      if (indexYaml != null) {
        Path file = Files.writeString(directory.resolve("index.yaml"), indexYaml);
        Collections.addAll(command, "--require_indexes", "--index_file=" + file);
      }
      return command;
    };
  }

  Launcher firestore() {
    return (port, directory) -> {
      List<String> command =
          javaEmulator("cloud-firestore-emulator", "cloud-firestore-emulator.jar", directory);
      Collections.addAll(
          command,
          "com.google.cloud.datastore.emulator.firestore.CloudFirestore",
          "--host=" + LOOPBACK,
          "--port=" + port,
          "--webchannel_port=" + ServerProcess.freePort(),
          "--database-mode=datastore-mode");
      return command;
    };
  }

  Launcher spanner(boolean injectFaults) {
    return (port, directory) ->
        List.of(
            machine.cloudSdkFile(
                "bin/cloud_spanner_emulator/emulator_main", "cloud-spanner-emulator"),
            "--host_port=" + LOOPBACK + ":" + port,
            "--enable_fault_injection=" + injectFaults);
  }

  Launcher dynalite(boolean strict) {
    return (port, directory) -> {
      String node = machine.require("node");
      Path installed =
          machine.install(
              "dynalite-" + DYNALITE_VERSION,
              folder ->
                  List.of(
                      machine.require("npm"),
                      "install",
                      "--prefix=" + folder,
                      "--no-audit",
                      "--no-fund",
                      "--ignore-scripts",
                      "dynalite@" + DYNALITE_VERSION));
      for (String file : FRONT_FILES) {
        extract("dynalite/" + file, directory.resolve(file));
      }
      Files.createSymbolicLink(
          directory.resolve("node_modules"), installed.resolve("node_modules"));
      return strict
          ? List.of(node, "front.js", Integer.toString(port), "--strict")
          : List.of(node, "front.js", Integer.toString(port));
    };
  }

  Launcher moto() {
    return (port, directory) -> {
      Path installed =
          machine.install(
              "moto-" + MOTO_VERSION,
              folder ->
                  List.of(
                      machine
                          .find("micromamba")
                          .orElseThrow(
                              () -> new ServerUnavailableException("micromamba is not on PATH"))
                          .toString(),
                      "create",
                      "--yes",
                      "--prefix=" + folder,
                      "--override-channels",
                      "--channel=conda-forge",
                      "moto=" + MOTO_VERSION));
      extract("serial_moto.py", directory.resolve("serial_moto.py"));
      return List.of(
          installed.resolve("bin/python").toString(), "serial_moto.py", Integer.toString(port));
    };
  }

  Launcher redis() {
    return (port, directory) ->
        List.of(
            machine.require("redis-server"),
            "--bind",
            LOOPBACK,
            "--port",
            Integer.toString(port),
            "--save",
            "");
  }

  /** A JVM that starts quickly and leaves the processors to the tests. */
  private List<String> javaEmulator(String component, String jar, Path directory)
      throws IOException {
    return new ArrayList<>(
        List.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+ExitOnOutOfMemoryError",
            "-Xms128m",
            "-Xmx1536m",
            "-Duser.language=en",
            "-Djava.io.tmpdir=" + directory,
            "-cp",
            machine.cloudSdkFile("platform/" + component + "/" + jar, component)));
  }

  private static void extract(String resource, Path target) throws IOException {
    try (InputStream in = requireNonNull(Launchers.class.getResourceAsStream(resource), resource)) {
      Files.copy(in, target);
    }
  }
}
