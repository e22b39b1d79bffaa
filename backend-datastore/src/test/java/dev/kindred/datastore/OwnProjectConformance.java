package dev.kindred.datastore;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.datastore.v1.DatastoreClient;
import com.google.cloud.datastore.v1.DatastoreSettings;
import dev.kindred.conformance.Conformance;
import dev.kindred.conformance.Storage;
import io.grpc.ClientInterceptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/**
 * The suite on the real service, with the application default credentials. Its name keeps it out of
 * the build: see "Running the suite on your project" in docs/datastore.md.
 */
class OwnProjectConformance extends Conformance {
  @Override
  protected Storage newStorage() {
    String project = System.getProperty("datastore.project");
    assertThat(project).as("the system property datastore.project").isNotBlank();
    return new ConfinedStorage(
        project, System.getProperty("datastore.database", ""), OwnProjectConformance::connect);
  }

  private static DatastoreClient connect(ClientInterceptor confinement) {
    try {
      return DatastoreClient.create(
          DatastoreSettings.newBuilder()
              .setTransportChannelProvider(
                  DatastoreSettings.defaultGrpcTransportProviderBuilder()
                      .setInterceptorProvider(() -> List.of(confinement))
                      .build())
              .build());

    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
