package adapters

import (
	"compress/flate"
	"errors"
	"io"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/experimental"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"github.com/repool/repool/iopool"
)

func init() {
	// This reaches the protobuf codec too, which the per-connection options do not.
	experimental.SetDefaultBufferPool(iopool.GRPCBuffers())
	_ = gzip.SetLevel(flate.NoCompression) // the payloads are random, and -race makes trying slow
}

func echoStream(_ any, stream grpc.ServerStream) error {
	for {
		var msg wrapperspb.BytesValue
		if err := stream.RecvMsg(&msg); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := stream.SendMsg(&msg); err != nil {
			return err
		}
	}
}

func TestGRPC(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer(grpc.UnknownServiceHandler(echoStream), experimental.BufferPool(iopool.GRPCBuffers()))
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	conn, err := grpc.NewClient("passthrough:///"+listener.Addr().String(), grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()), experimental.WithBufferPool(iopool.GRPCBuffers()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	// Decompressing is where gRPC gives back prefixes.
	for name, options := range map[string][]grpc.CallOption{"unary": nil, "compressed": {grpc.UseCompressor(gzip.Name)}} {
		t.Run(name, func(t *testing.T) {
			wantReuse(t, "iopool.grpc.buffers")
			wantReuse(t, "iopool.grpc.headers")
			users(t, func() func([]byte) ([]byte, error) {
				return func(data []byte) ([]byte, error) {
					var reply wrapperspb.BytesValue
					err := conn.Invoke(t.Context(), "/test.Echo/Echo", wrapperspb.Bytes(data), &reply, options...)
					return reply.Value, err
				}
			})
		})
	}
	t.Run("stream", func(t *testing.T) {
		wantReuse(t, "iopool.grpc.buffers")
		users(t, func() func([]byte) ([]byte, error) {
			stream, err := conn.NewStream(t.Context(), &grpc.StreamDesc{ClientStreams: true, ServerStreams: true}, "/test.Echo/Echo")
			if err != nil {
				t.Fatal(err)
			}
			return func(data []byte) ([]byte, error) {
				var reply wrapperspb.BytesValue
				err := errors.Join(stream.SendMsg(wrapperspb.Bytes(data)), stream.RecvMsg(&reply))
				return reply.Value, err
			}
		})
	})
}
