package load

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	vegeta "github.com/tsenart/vegeta/v12/lib"
	"golang.org/x/net/http/httpguts"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/service"
)

const (
	maxRate        = 1_000_000 // a second
	maxConnections = 50_000
	maxSweep       = 32
	maxBody        = 64 << 20

	defaultConnections = 10
	defaultCeiling     = 1000 // connections, with a rate
	defaultTime        = 10 * time.Second
)

// A plan is the checked command line.
type plan struct {
	urls        []*url.URL
	services    []*service.Service // one for each URL, nil where there is no -pprof
	servesPools map[string]bool    // by a service's address; set by connect

	rate        vegeta.Rate // zero for a fixed concurrency
	connections []int       // a run for each
	quota       quota       // of each run
	warmUp      time.Duration

	method           string
	header           http.Header
	body             []byte
	timeout          time.Duration
	follow, insecure bool

	gates gates
}

func newPlan(ctx context.Context, cmd *cli.Command) (*plan, error) {
	p := &plan{
		quota:  quota{int64(cmd.Int("n")), cmd.Duration("for")},
		warmUp: cmd.Duration("warmup"), timeout: cmd.Duration("timeout"),
		follow: cmd.Bool("L"), insecure: cmd.Bool("k"),
	}
	for _, step := range []func(*cli.Command) error{p.setURLs, p.setPace, p.setServices, p.setHeader, p.gates.set} {
		if err := step(cmd); err != nil {
			return nil, cli.Usagef("%w", err)
		}
	}
	return p, p.setBody(ctx, cmd)
}

func (p *plan) setURLs(cmd *cli.Command) error {
	if n := cmd.NArg(); n < 1 || n > 2 {
		return fmt.Errorf("name one URL, or two to compare (got %d); there is no default target", n)
	}
	for _, arg := range cmd.Args().Slice() {
		u, err := service.ParseURL(arg)
		if err != nil {
			return err
		}
		p.urls = append(p.urls, u)
	}
	return nil
}

func (p *plan) setPace(cmd *cli.Command) error {
	if cmd.IsSet("n") && p.quota.requests <= 0 {
		return errors.New("-n must be at least 1")
	}
	for _, name := range []string{"for", "timeout", "max-p99"} {
		if cmd.IsSet(name) && cmd.Duration(name) <= 0 {
			return fmt.Errorf("-%s must be a positive time", name)
		}
	}
	if p.warmUp < 0 {
		return errors.New("-warmup must not be negative")
	}
	if p.quota == (quota{}) {
		p.quota.time = defaultTime
	}

	p.connections = []int{defaultConnections}
	if cmd.IsSet("rate") {
		var err error
		if p.rate, err = parseRate(cmd.String("rate")); err != nil {
			return err
		}
		p.connections = []int{defaultCeiling}
	}
	if !cmd.IsSet("c") {
		return nil
	}
	p.connections = nil
	for _, field := range splitList(cmd.String("c")) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 1 || n > maxConnections {
			return fmt.Errorf("-c %q: want whole numbers from 1 to %d, such as 50 or 50,100,200", cmd.String("c"), maxConnections)
		}
		p.connections = append(p.connections, n)
	}
	if n := len(p.connections); n < 1 || n > maxSweep {
		return fmt.Errorf("-c takes from 1 to %d numbers", maxSweep)
	}
	return nil
}

func splitList(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r == ',' || r == ' ' })
}

// parseRate reads "500", "0.5", "500/s" or "30/1m".
func parseRate(text string) (vegeta.Rate, error) {
	count, unit, hasUnit := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "/")
	n, err := strconv.ParseFloat(count, 64)
	per := time.Second
	if hasUnit && err == nil {
		if per, err = time.ParseDuration(unit); err != nil {
			per, err = time.ParseDuration("1" + unit)
		}
	}
	if perSecond := n / per.Seconds(); err != nil || !(n > 0 && perSecond >= 0.001 && perSecond <= maxRate) {
		return vegeta.Rate{}, fmt.Errorf("-rate %q: want requests a second, from 0.001 to %d, such as 500 or 30/1m", text, maxRate)
	}
	// A thousand times the count and the time, so that a fraction survives.
	return vegeta.Rate{Freq: int(math.Round(1000 * n / per.Seconds())), Per: 1000 * time.Second}, nil
}

// setServices pairs each URL with the pprof address of its process.
func (p *plan) setServices(cmd *cli.Command) error {
	var given []*service.Service
	for _, address := range splitList(strings.Join(cmd.StringSlice("pprof"), ",")) {
		s, err := service.New(address, service.Options{TLS: &tls.Config{InsecureSkipVerify: p.insecure}})
		if err != nil {
			return fmt.Errorf("-pprof: %w", err)
		}
		given = append(given, s)
	}
	p.services = make([]*service.Service, len(p.urls))
	switch {
	case len(given) == 0 && cmd.IsSet("pprof"):
		return errors.New("-pprof needs an address, such as localhost:6060")
	case len(given) > len(p.urls):
		return errors.New("-pprof has more addresses than there are URLs")
	case len(given) != 1 || len(p.urls) == 1:
		copy(p.services, given)
	case p.urls[0].Host == p.urls[1].Host:
		p.services = []*service.Service{given[0], given[0]}
	default:
		i := slices.IndexFunc(p.urls, func(u *url.URL) bool { return service.HostPort(u) == given[0].HostPort() })
		if i < 0 {
			return errors.New("the URLs have different hosts, so -pprof needs an address for each, as in -pprof A,B (the same twice for one process)")
		}
		p.services[i] = given[0]
	}
	return nil
}

func (p *plan) setHeader(cmd *cli.Command) error {
	p.header = http.Header{}
	for _, line := range cmd.StringSlice("H") {
		name, value, ok := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf(`-H %q: want "Name: value" on one line`, line)
		}
		p.header.Add(name, value)
	}
	if !httpguts.ValidHostHeader(p.header.Get("Host")) {
		return fmt.Errorf("-H: %q is not a host", p.header.Get("Host"))
	}
	if p.header["User-Agent"] == nil {
		p.header.Set("User-Agent", "repool")
	}
	p.method = http.MethodGet
	if cmd.IsSet("d") { // as curl does
		p.method = http.MethodPost
		if p.header["Content-Type"] == nil {
			p.header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
	}
	// As in curl, a header with no value is left out. Package http does that for
	// User-Agent, and would put in its own if there were none.
	maps.DeleteFunc(p.header, func(name string, values []string) bool {
		return name != "User-Agent" && slices.Equal(values, []string{""})
	})
	p.method = cmp.Or(strings.ToUpper(strings.TrimSpace(cmd.String("X"))), p.method)
	if !httpguts.ValidHeaderFieldName(p.method) { // both are tokens
		return fmt.Errorf("-X %q is not an HTTP method", cmd.String("X"))
	}
	return nil
}

func (p *plan) setBody(ctx context.Context, cmd *cli.Command) error {
	// A terminal or a pipe may never end, and Ctrl-C must still work.
	done := make(chan error, 1)
	go func() {
		var err error
		p.body, err = readBody(cmd.StringSlice("d"), cmd.Root().Reader)
		done <- err
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// readBody joins the values of -d with "&", as curl does.
func readBody(values []string, stdin io.Reader) ([]byte, error) {
	parts, room := make([][]byte, len(values)), maxBody
	for i, value := range values {
		parts[i] = []byte(value)
		if name, isFile := strings.CutPrefix(value, "@"); isFile {
			var err error
			if parts[i], err = readFile(name, stdin, room+1); err != nil {
				return nil, fmt.Errorf("-d: %w", err)
			}
		}
		if room -= len(parts[i]); room < 0 {
			return nil, fmt.Errorf("-d: the body is larger than the limit of %d MiB", maxBody>>20)
		}
	}
	return bytes.Join(parts, []byte("&")), nil
}

func readFile(name string, r io.Reader, limit int) ([]byte, error) {
	if name != "-" {
		f, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		r = f
	}
	return io.ReadAll(io.LimitReader(r, int64(limit)))
}
