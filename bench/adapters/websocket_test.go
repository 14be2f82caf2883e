package adapters

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/repool/repool/iopool"
	"github.com/repool/repool/poolstats"
)

func TestWebSocket(t *testing.T) {
	wantReuse(t, "iopool.websocket")
	const size = 2048
	upgrader := websocket.Upgrader{WriteBufferSize: size, WriteBufferPool: iopool.WebSocketBuffers(size)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		defer conn.Close()
		for {
			kind, data, err := conn.ReadMessage()
			if err != nil || conn.WriteMessage(kind, data) != nil {
				return
			}
		}
	}))
	defer server.Close()

	dialer := websocket.Dialer{WriteBufferSize: size, WriteBufferPool: iopool.WebSocketBuffers(size)}
	users(t, func() func([]byte) ([]byte, error) {
		conn, resp, err := dialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		t.Cleanup(func() { conn.Close() })
		return func(data []byte) ([]byte, error) {
			if err := conn.WriteMessage(websocket.BinaryMessage, data); err != nil {
				return nil, err
			}
			_, echo, err := conn.ReadMessage()
			return echo, err
		}
	})

	for _, p := range poolstats.Read().Memory {
		if p.Name == "iopool.websocket" && p.Stats.Idle > 0 && p.Stats.IdleBytes < size {
			t.Errorf("%d idle buffers count as %d bytes", p.Stats.Idle, p.Stats.IdleBytes)
		}
	}
}
