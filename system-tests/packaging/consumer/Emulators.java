import dev.kindred.testing.TestServers;
import java.io.IOException;

/** Starts the emulators, prints their addresses, and keeps them until its input ends. */
class Emulators {
  public static void main(String[] arguments) throws IOException {
    System.out.println(
        String.join(
            " ",
            TestServers.datastore().hostAndPort(),
            TestServers.dynalite().hostAndPort(),
            TestServers.spanner().hostAndPort(),
            TestServers.postgresql().hostAndPort()));
    System.in.readAllBytes();
    System.exit(0);
  }
}
