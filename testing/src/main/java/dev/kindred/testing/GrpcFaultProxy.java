package dev.kindred.testing;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerMethodDefinition;
import io.grpc.Status;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Relays gRPC messages as bytes. A call runs on a pool thread, outside the client's context, so it
 * reaches the server even after the client has given up, as a request on a real network can.
 */
final class GrpcFaultProxy extends FaultProxy {
  private static final Metadata.Key<String> TIMEOUT = GrpcWire.textKey("grpc-timeout");
  private static final int MAX_METADATA_BYTES = 1 << 20;

  private final ExecutorService threads = Threads.newPool();
  private final ManagedChannel channel;
  private final Server listener;

  private GrpcFaultProxy(URI server) {
    channel =
        NettyChannelBuilder.forAddress(new InetSocketAddress(server.getHost(), server.getPort()))
            .usePlaintext()
            .disableRetry()
            .directExecutor()
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .maxInboundMetadataSize(MAX_METADATA_BYTES)
            .build();
    listener =
        NettyServerBuilder.forAddress(new InetSocketAddress(ServerProcess.LOOPBACK, 0))
            .directExecutor()
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .permitKeepAliveTime(1, TimeUnit.SECONDS)
            .permitKeepAliveWithoutCalls(true)
            .fallbackHandlerRegistry(new AnyMethod())
            .build();
  }

  static FaultProxy start(URI server) {
    GrpcFaultProxy proxy = new GrpcFaultProxy(server);
    try {
      proxy.listener.start();
      return proxy;
    } catch (IOException e) {
      proxy.close();
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public int port() {
    return listener.getPort();
  }

  @Override
  public void close() {
    listener.shutdownNow();
    channel.shutdownNow();
    threads.shutdownNow();
  }

  private ServerCall.Listener<byte[]> receive(ServerCall<byte[], byte[]> call, Metadata headers) {
    call.request(2);
    return new ServerCall.Listener<>() {
      private final List<byte[]> messages = new ArrayList<>();

      @Override
      public void onMessage(byte[] message) {
        messages.add(message);
        if (messages.size() > 1) {
          refuse();
        }
      }

      @Override
      public void onHalfClose() {
        if (messages.size() == 1) {
          threads.execute(() -> answer(call, headers, messages.get(0)));
        } else if (messages.isEmpty()) {
          refuse();
        }
      }

      private void refuse() {
        call.close(
            Status.UNIMPLEMENTED.withDescription("The fault proxy relays one message per call"),
            new Metadata());
      }
    };
  }

  private void answer(ServerCall<byte[], byte[]> call, Metadata headers, byte[] message) {
    MethodDescriptor<byte[], byte[]> method = call.getMethodDescriptor();
    Request request = new Request(Protocol.GRPC, method.getFullMethodName(), message);
    try {
      Reply reply = handle(request, body -> forward(method, headers, body));
      if (!reply.messages().isEmpty()) {
        call.sendHeaders(new Metadata());
        reply.messages().forEach(call::sendMessage);
      }
      call.close(GrpcWire.status(reply), GrpcWire.trailers(reply));
    } catch (IOException | InterruptedException e) {
      call.close(Status.UNAVAILABLE.withDescription(e.getMessage()), new Metadata());
    }
  }

  private Reply forward(MethodDescriptor<byte[], byte[]> method, Metadata headers, byte[] body)
      throws InterruptedException {
    Metadata forwarded = new Metadata();
    forwarded.merge(headers);
    forwarded.discardAll(TIMEOUT);
    BlockingQueue<Reply> reply = new ArrayBlockingQueue<>(1);
    ClientCall<byte[], byte[]> call = channel.newCall(method, CallOptions.DEFAULT);
    call.start(
        new ClientCall.Listener<>() {
          private final List<byte[]> messages = new ArrayList<>();

          @Override
          public void onMessage(byte[] message) {
            messages.add(message);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            reply.add(GrpcWire.reply(status, trailers, messages));
          }
        },
        forwarded);
    call.request(Integer.MAX_VALUE);
    call.sendMessage(body);
    call.halfClose();
    return reply.take();
  }

  private final class AnyMethod extends HandlerRegistry {
    @Override
    public ServerMethodDefinition<?, ?> lookupMethod(String name, @Nullable String authority) {
      return ServerMethodDefinition.create(GrpcWire.method(name), GrpcFaultProxy.this::receive);
    }
  }
}
