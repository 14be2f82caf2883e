package experiments

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/repool/repool/resource"
)

// In these experiments one operation is a burst of requests at once, to a server
// on loopback. A real network, TLS and a login would each make a dial cost more.
const burst = 16

// A dialer counts its connections.
type dialer struct{ dials atomic.Int64 }

func (d *dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	d.dials.Add(1)
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	// Thousands of closed connections in TIME_WAIT would use up the ports.
	return conn, conn.(*net.TCPConn).SetLinger(0)
}

// bursts measures bursts of the request, and the dials that each one takes.
func (d *dialer) bursts(b *testing.B, request func() error) {
	run := onGoroutines(burst, func() {
		if err := request(); err != nil {
			b.Error(err)
		}
	})
	run()
	d.dials.Store(0)
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(d.dials.Load())/float64(b.N), "dials/op")
}

// eachIdleLimit runs a variant for no idle connections, for the two that both
// database/sql and net/http keep by default, and for as many as a burst needs.
func eachIdleLimit(b *testing.B, run func(b *testing.B, idle int)) {
	fmt.Println("Unit dials/op better=lower")
	b.Run("NoPool", func(b *testing.B) { run(b, -1) })
	b.Run("TwoIdle", func(b *testing.B) { run(b, 2) })
	b.Run("KeepIdle", func(b *testing.B) { run(b, burst) })
}

// http.Transport, with and without idle connections kept.
func BenchmarkHTTP(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "ok") }))
	defer server.Close()
	eachIdleLimit(b, func(b *testing.B, idle int) {
		var d dialer
		client := http.Client{Transport: &http.Transport{DialContext: d.dial, MaxIdleConnsPerHost: idle, DisableKeepAlives: idle < 0}}
		defer client.CloseIdleConnections()
		d.bursts(b, func() error {
			response, err := client.Get(server.URL)
			if err != nil {
				return err
			}
			defer response.Body.Close()
			_, err = io.Copy(io.Discard, response.Body)
			return err
		})
	})
}

// database/sql, with and without idle connections kept.
func BenchmarkSQL(b *testing.B) {
	address := startDatabase(b)
	eachIdleLimit(b, func(b *testing.B, idle int) {
		d := &database{address: address}
		db := sql.OpenDB(d)
		defer db.Close()
		db.SetMaxIdleConns(idle)
		d.bursts(b, db.Ping)
	})
}

// The same server through a client that has no pool of its own.
func BenchmarkConn(b *testing.B) {
	fmt.Println("Unit dials/op better=lower")
	address, ctx := startDatabase(b), b.Context()
	b.Run("NoPool", func(b *testing.B) {
		d := &database{address: address}
		d.bursts(b, func() error {
			s, err := d.open(ctx)
			if err != nil {
				return err
			}
			return errors.Join(s.Ping(ctx), s.Close())
		})
	})
	b.Run("Channel", func(b *testing.B) {
		d := &database{address: address}
		idle := make(chan session, burst)
		for range burst {
			s, err := d.open(ctx)
			if err != nil {
				b.Fatal(err)
			}
			b.Cleanup(func() { s.Close() })
			idle <- s
		}
		d.bursts(b, func() error {
			s := <-idle
			defer func() { idle <- s }()
			return s.Ping(ctx)
		})
	})
	b.Run("Repool", func(b *testing.B) {
		d := &database{address: address}
		pool, err := resource.New(resource.Config[session]{Open: d.open, Max: burst})
		if err != nil {
			b.Fatal(err)
		}
		defer pool.Close()
		d.bursts(b, func() error { return pool.Do(ctx, func(s session) error { return s.Ping(ctx) }) })
	})
}

// startDatabase starts the least that can stand in for a database: a server that
// answers each byte with a byte. It returns the address.
func startDatabase(b *testing.B) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				var query [1]byte
				for err := error(nil); err == nil; {
					if _, err = conn.Read(query[:]); err == nil {
						_, err = conn.Write(query[:])
					}
				}
			}()
		}
	}()
	return listener.Addr().String()
}

// A database is the driver for that server.
type database struct {
	dialer
	address string
}

// open dials, and logs in with one round trip.
func (d *database) open(ctx context.Context) (session, error) {
	conn, err := d.dial(ctx, "tcp", d.address)
	if err != nil {
		return session{}, err
	}
	s := session{conn}
	if err := s.Ping(ctx); err != nil {
		return session{}, errors.Join(err, s.Close())
	}
	return s, nil
}

func (d *database) Connect(ctx context.Context) (driver.Conn, error) { return d.open(ctx) }
func (d *database) Open(string) (driver.Conn, error)                 { return d.open(context.Background()) }
func (d *database) Driver() driver.Driver                            { return d }

// A session is one connection to it. Its only query is Ping.
type session struct{ net.Conn }

func (s session) Ping(context.Context) error {
	var message [1]byte
	if _, err := s.Write(message[:]); err != nil {
		return err
	}
	_, err := s.Read(message[:])
	return err
}

func (session) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (session) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
