package dev.kindred.datastore;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.grpc.Attributes;
import io.grpc.ClientStreamTracer;
import io.grpc.Grpc;
import io.grpc.Metadata;
import java.net.SocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Tells a dead connection from a slow request, by whether other replies still come over it.
 * Thread-safe.
 */
final class Silence {
  /** The {@link System#nanoTime()} of the last reply, by the local address of each connection. */
  private final Cache<SocketAddress, Long> lastHeard =
      CacheBuilder.newBuilder().maximumSize(1_000).build();

  /** Follows one request. */
  final class Watch extends ClientStreamTracer.Factory {
    private volatile @Nullable SocketAddress connection;
    private volatile long sentAt;

    /**
     * How long its connection has said nothing, if it has said nothing since the request was sent;
     * else 0.
     */
    long silentNanos() {
      SocketAddress address = connection;
      if (address == null) {
        return 0;
      }
      Long heard = lastHeard.getIfPresent(address);
      return heard != null && heard - sentAt > 0 ? 0 : System.nanoTime() - sentAt;
    }

    @Override
    public ClientStreamTracer newClientStreamTracer(
        ClientStreamTracer.StreamInfo info, Metadata headers) {
      return new ClientStreamTracer() {
        @Override
        public void streamCreated(Attributes transport, Metadata unused) {
          sentAt = System.nanoTime();
          connection = transport.get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR);
        }

        @Override
        public void inboundTrailers(Metadata unused) {
          SocketAddress address = connection;
          if (address != null) {
            lastHeard.put(address, System.nanoTime());
          }
        }
      };
    }
  }
}
