package drills

import (
	"context"
	"flag"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
)

var outage = flag.Duration("outage", 700*time.Millisecond, "how long each fault lasts")

// patience bounds the waits that have no target.
const patience = 30 * time.Second

// A fault breaks the service and returns what mends it.
type fault func(*testing.T, *server, *toxiproxy.Proxy, *network) (mend func())

func toxic(json string) fault {
	return func(t *testing.T, _ *server, p *toxiproxy.Proxy, _ *network) func() {
		_, err := p.Toxics.AddToxicJson(strings.NewReader(json))
		check(t, err)
		return func() { p.Toxics.ResetToxics(t.Context()) }
	}
}

// A network dials. While it is down, a dial gets no answer, not even once it is up
// again. toxiproxy cannot do that: its listener always accepts, and it closes the
// connections of a black hole when that ends.
type network struct{ down atomic.Bool }

func (n *network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if n.down.Load() {
		<-ctx.Done()
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

var blackHole = toxic(`{"type": "timeout"}`)

func dropPackets(t *testing.T, s *server, p *toxiproxy.Proxy, n *network) func() {
	n.down.Store(true)
	mend := blackHole(t, s, p, n)
	return func() { mend(); n.down.Store(false) }
}

func plainServer(t *testing.T) *server {
	s, log := newServer(t, plainPort)
	if s == nil {
		t.Fatal(log)
	}
	return s
}

func TestOutageUnderLoad(t *testing.T) {
	for _, drill := range []struct {
		name     string
		fault    fault
		recovery time.Duration
	}{
		{"late replies", toxic(`{"type": "latency", "attributes": {"latency": 200, "jitter": 100}}`), time.Second},
		{"resets", toxic(`{"type": "reset_peer"}`), time.Second},
		{"black hole", blackHole, time.Second},
		{"dropped packets", dropPackets, 3 * time.Second},
		{"restart", func(_ *testing.T, s *server, _ *toxiproxy.Proxy, _ *network) func() { s.stop(); return s.restart }, time.Second},
	} {
		for way, borrow := range borrowings {
			t.Run(drill.name+"/"+way, func(t *testing.T) {
				t.Parallel()
				survive(t, drill.fault, borrow, drill.recovery)
			})
		}
	}
}

func survive(t *testing.T, begin fault, borrow borrowing, recovery time.Duration) {
	s, n := plainServer(t), new(network)
	p := newProxy(t, s)
	c := newClient(t, n, p.Listen, borrow)
	serving, stop := c.load()
	defer stop()
	if !within(patience, serving()) {
		t.Fatalf("no service before the fault: %+v", c.Stats())
	}

	before := c.faults.Load()
	mend := begin(t, s, p, n)
	time.Sleep(*outage)
	if !within(patience, func() bool { return c.faults.Load() > before }) {
		t.Fatal("the fault failed no request")
	}
	mend()
	mended := time.Now()
	if !within(recovery, serving()) {
		t.Errorf("service is not back after %v: %+v", recovery, c.Stats())
	}
	t.Logf("all %d callers served again after %v; %d replies, %d errors, %d Opens",
		callers, time.Since(mended).Round(time.Millisecond), c.replies.Load(), c.faults.Load(), c.Stats().Opens)

	stop()
	check(t, c.Close())
	if n := c.open.Load(); n != 0 {
		t.Errorf("%d connections are open after Close", n)
	}
	if !within(patience, func() bool { return s.clients() == 0 }) {
		t.Errorf("the server has %d connections after Close", s.clients())
	}
}

func TestRestartWhileIdleFailsNoRequest(t *testing.T) {
	restartWhileIdle(t, plainServer(t), new(net.Dialer))
}

func restartWhileIdle(t *testing.T, s *server, d dialer) {
	for _, borrow := range borrowings {
		c := newClient(t, d, s.addr, borrow)
		check(t, c.request(t.Context(), patience))
		check(t, c.Ready(t.Context()))
		if !within(patience, func() bool { return c.Stats().Opening == 0 }) {
			t.Fatalf("the pool does not come to rest: %+v", c.Stats())
		}
		s.stop()
		s.restart()
		for range poolMax {
			check(t, c.request(t.Context(), patience))
		}
		if c.Stats().Discards == 0 {
			t.Errorf("no connection was found dead: %+v", c.Stats())
		}
	}
}
