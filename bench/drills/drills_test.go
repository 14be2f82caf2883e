package drills

import (
	"flag"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
)

var outage = flag.Duration("outage", 700*time.Millisecond, "how long each fault lasts")

// patience bounds the waits that have no target.
const patience = 30 * time.Second

// A fault breaks the service and returns what mends it.
type fault func(*testing.T, *server, *toxiproxy.Proxy) (mend func())

func toxic(json string) fault {
	return func(t *testing.T, _ *server, p *toxiproxy.Proxy) func() {
		_, err := p.Toxics.AddToxicJson(strings.NewReader(json))
		check(t, err)
		return func() { p.Toxics.ResetToxics(t.Context()) }
	}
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
		name  string
		fault fault
	}{
		{"late replies", toxic(`{"type": "latency", "attributes": {"latency": 200, "jitter": 100}}`)},
		{"resets", toxic(`{"type": "reset_peer"}`)},
		{"black hole", toxic(`{"type": "timeout"}`)},
		{"restart", func(_ *testing.T, s *server, _ *toxiproxy.Proxy) func() { s.stop(); return s.restart }},
	} {
		t.Run(drill.name, func(t *testing.T) {
			s := plainServer(t)
			p := newProxy(t, s)
			c := newClient(t, p.Listen)
			serving, stop := c.load()
			defer stop()
			if !within(patience, serving()) {
				t.Fatalf("no service before the fault: %+v", c.Stats())
			}

			before := c.faults.Load()
			mend := drill.fault(t, s, p)
			time.Sleep(*outage)
			if !within(patience, func() bool { return c.faults.Load() > before }) {
				t.Fatal("the fault failed no request")
			}
			mend()
			mended := time.Now()
			if !within(time.Second, serving()) {
				t.Errorf("service is not back after a second: %+v", c.Stats())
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
		})
	}
}

func TestRestartWhileIdleFailsNoRequest(t *testing.T) {
	s := plainServer(t)
	c := newClient(t, s.addr)
	if !within(patience, func() bool { return c.Stats().Idle == 2 }) {
		t.Fatalf("MinIdle was not reached: %+v", c.Stats())
	}
	s.stop()
	s.restart()
	time.Sleep(1100 * time.Millisecond) // so that the idle connections need a Ping
	check(t, c.request(patience))
	if c.Stats().PingErrors == 0 {
		t.Errorf("no Ping failed: %+v", c.Stats())
	}
}
