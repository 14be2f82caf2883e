package resource_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"text/template"
	"time"

	"github.com/repool/repool/resource"
)

func TestBadConfigNamesTheField(t *testing.T) {
	for want, spoil := range map[string]func(*config){
		"Open is nil":            func(c *config) { c.Open = nil },
		"Max is 0":               func(c *config) { c.Max = 0 },
		"Max is -1":              func(c *config) { c.Max = -1 },
		"MinIdle is -1":          func(c *config) { c.MinIdle = -1 },
		"MinIdle is 3":           func(c *config) { c.MinIdle = 3 },
		"AcquireTimeout is -1ms": func(c *config) { c.AcquireTimeout = -ms },
		"OpenTimeout is -1ms":    func(c *config) { c.OpenTimeout = -ms },
		"PingTimeout is -1ms":    func(c *config) { c.PingTimeout = -ms },
		"IdleTimeout is -1ms":    func(c *config) { c.IdleTimeout = -ms },
		"MaxLifetime is -1ms":    func(c *config) { c.MaxLifetime = -ms },
		"Heartbeat is -1ms":      func(c *config) { c.Heartbeat = -ms },
		"Ping is nil":            func(c *config) { c.Heartbeat = ms },
	} {
		cfg := config{Max: 2, Open: func(context.Context) (*conn, error) { return nil, errDown }}
		spoil(&cfg)
		if p, err := resource.New(cfg); p != nil || err == nil {
			t.Errorf("New accepted a Config whose %s", want)
		} else {
			wantText(t, err.Error(), want)
		}
	}
}

func TestExtremeSettings(t *testing.T) {
	const forever = time.Duration(math.MaxInt64)
	run(t, config{
		Max: math.MaxInt, AcquireTimeout: forever, OpenTimeout: forever, PingTimeout: forever,
		IdleTimeout: forever, MaxLifetime: forever, Heartbeat: forever,
	}, goodPing, func(r *rig) {
		sleep(time.Hour)
		c := r.fill(1)[0]
		sleep(365 * 24 * time.Hour)
		equal(r, "pings", c.pings.Load(), 0)
		equal(r, "the conn lent", r.fill(1)[0], c)
	})
	run(t, config{Max: 1, IdleTimeout: 1, MaxLifetime: 1}, slowOpen(ms), func(r *rig) {
		r.fill(1)
		sleep(ms)
		r.fill(1)
		equal(r, "Opens", r.openCalls(), 2)
	})
}

type (
	plainCloser   struct{ n *int }
	errorCloser   struct{ n *int }
	contextCloser struct{ n *int }
	fullCloser    struct{ n *int }
	pointerCloser struct{ n *int }
	oddCloser     struct{}
)

func (c plainCloser) Close()       { *c.n++ }
func (c errorCloser) Close() error { *c.n++; return errDown }
func (c *pointerCloser) Close()    { *c.n++ }
func (oddCloser) Close(int)        {}

func (c contextCloser) Close(ctx context.Context) {
	if ctx.Err() == nil {
		*c.n++
	}
}

func (c fullCloser) Close(ctx context.Context) error {
	contextCloser(c).Close(ctx)
	return errDown
}

// closeErrors takes v through a pool that has no Close.
func closeErrors[T any](t *testing.T, v T) uint64 {
	p := must(resource.New(resource.Config[T]{Max: 1, Open: func(context.Context) (T, error) { return v, nil }}))
	must(p.Acquire(t.Context())).Release()
	equal(t, "Close", p.Close(), nil)
	return p.Stats().CloseErrors
}

func TestCloseMethod(t *testing.T) {
	n := new(int)
	errs := closeErrors(t, plainCloser{n}) + closeErrors(t, errorCloser{n}) + closeErrors(t, contextCloser{n}) +
		closeErrors(t, fullCloser{n}) + closeErrors(t, pointerCloser{n}) + closeErrors(t, &pointerCloser{n}) +
		closeErrors[io.Closer](t, errorCloser{n}) + closeErrors[any](t, plainCloser{n}) +
		closeErrors(t, 7) + closeErrors[io.Closer](t, nil)
	equal(t, "calls of Close", *n, 8)
	equal(t, "CloseErrors", errs, 3)
}

func TestOddCloseMethodIsRefused(t *testing.T) {
	cfg := resource.Config[oddCloser]{Max: 1, Open: func(context.Context) (oddCloser, error) { return oddCloser{}, nil }}
	_, err := resource.New(cfg)
	if err == nil {
		t.Fatal("New accepted a type that it cannot close")
	}
	wantText(t, err.Error(), "Close is nil", "oddCloser")
	cfg.Close = func(oddCloser) error { return nil }
	equal(t, "Close", must(resource.New(cfg)).Close(), nil)
}

func refusal[T any]() string {
	_, err := resource.New(resource.Config[T]{Max: 1, Open: func(context.Context) (v T, _ error) { return v, nil }})
	return fmt.Sprint(err)
}

func TestUnclosablePartIsRefused(t *testing.T) {
	type client struct {
		Replies *bufio.Reader
		Conn    net.Conn
	}
	type nested struct{ ByName map[string][]*client }
	type tree struct {
		Left, Right *tree
		Log         *slog.Logger
		Out         io.Writer
		T           *testing.T
		Pattern     *regexp.Regexp
		Page        *template.Template
	}
	wantText(t, refusal[*client](), "client has no Close method", "net.Conn in field Conn", "set Config.Close")
	wantText(t, refusal[nested](), "net.Conn in field ByName.Conn")
	wantText(t, refusal[struct{ f os.File }](), "os.File in field f")
	wantText(t, refusal[[2]io.Closer](), "holds io.Closer")
	wantText(t, refusal[*exec.Cmd](), "would never be closed")
	for _, got := range []string{refusal[*tree](), refusal[wrappedConn](), refusal[*os.File](), refusal[any](), refusal[[]byte]()} {
		equal(t, "error", got, "<nil>")
	}
}
