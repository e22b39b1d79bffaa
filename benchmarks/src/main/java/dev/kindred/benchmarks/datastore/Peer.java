package dev.kindred.benchmarks.datastore;

import com.google.cloud.NoCredentials;
import com.google.cloud.datastore.DatastoreOptions;
import com.googlecode.objectify.ObjectifyFactory;

/** Objectify on Google's default client, with no cache. */
public final class Peer {

  private Peer() {}

  public static ObjectifyFactory objectify(String project, int loopbackPort) {
    return new ObjectifyFactory(
        DatastoreOptions.newBuilder()
            .setProjectId(project)
            .setHost("http://127.0.0.1:" + loopbackPort)
            .setCredentials(NoCredentials.getInstance())
            .build()
            .getService());
  }
}
