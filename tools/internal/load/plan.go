package load

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/service"
)

const (
	maxRate        = 1_000_000 // a second
	maxConnections = 50_000
	maxSweep       = 32

	defaultConnections = 10
	defaultCeiling     = 1000 // connections, with a rate
	defaultTime        = 10 * time.Second
)

// A plan is the checked command line.
type plan struct {
	client    *client
	traffic   []*traffic // of each side
	processes []*process // behind each side, nil where there is no -pprof; the same twice for one process

	rate        float64 // a second; 0 for a fixed concurrency
	connections []int   // a run for each
	quota       quota   // of each run
	warmUp      time.Duration

	gates gates
}

func newPlan(ctx context.Context, cmd *cli.Command) (p *plan, err error) {
	p = &plan{quota: quota{int64(cmd.Int("n")), cmd.Duration("for")}, warmUp: cmd.Duration("warmup")}
	if err := errors.Join(p.setPace(cmd), p.gates.set(cmd)); err != nil {
		return nil, cli.Usagef("%w", err)
	}
	if p.client, err = newClient(cmd); err != nil {
		return nil, err
	}
	if p.traffic, err = readTraffic(ctx, cmd, p.client); err != nil {
		return nil, err
	}
	if err := p.setProcesses(ctx, cmd); err != nil {
		return nil, cli.Usagef("%w", err)
	}
	if p.gates.allocs != nil && slices.Contains(p.processes, nil) {
		return nil, cli.Usagef("-fail-allocs needs -pprof for both URLs")
	}
	return p, nil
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
func parseRate(text string) (float64, error) {
	count, unit, hasUnit := strings.Cut(strings.ToLower(strings.ReplaceAll(text, " ", "")), "/")
	n, err := strconv.ParseFloat(count, 64)
	per := time.Second
	if hasUnit && err == nil {
		if per, err = time.ParseDuration(unit); err != nil {
			per, err = time.ParseDuration("1" + unit)
		}
	}
	if perSecond := n / per.Seconds(); err != nil || !(n > 0 && perSecond >= 0.001 && perSecond <= maxRate) {
		return 0, fmt.Errorf("-rate %q: want requests a second, from 0.001 to %d, such as 500 or 30/1m", text, maxRate)
	}
	return n / per.Seconds(), nil
}

// setProcesses pairs each side with the pprof address of its process.
func (p *plan) setProcesses(ctx context.Context, cmd *cli.Command) error {
	header, err := service.ReadHeader(ctx, cmd.StringSlice("pprof-header"), cmd.Root().Reader)
	if err != nil {
		return fmt.Errorf("-pprof-header: %w", err)
	}
	var given []*process
	for i, address := range splitList(strings.Join(cmd.StringSlice("pprof"), ",")) {
		u, err := service.ParseURL(address)
		if err != nil {
			return fmt.Errorf("-pprof, address %d: %w", i+1, err)
		}
		options := service.Options{Header: header, TLS: p.client.tls}
		if p.sideAt(service.HostPort(u)) >= 0 {
			options.Dial = p.client.dial // it is behind the same Unix socket, if any
		}
		s, _ := service.New(address, options) // it has been parsed
		if given = append(given, &process{Service: s}); s.Is(given[0].Service) {
			given[i] = given[0]
		}
	}
	p.processes = make([]*process, len(p.traffic))
	switch {
	case len(given) == 0 && (cmd.IsSet("pprof") || cmd.IsSet("pprof-header")):
		return errors.New("-pprof needs an address, such as localhost:6060")
	case len(given) > len(p.traffic):
		return errors.New("-pprof has more addresses than there are URLs")
	case len(given) != 1 || len(p.traffic) == 1:
		copy(p.processes, given)
	case p.traffic[0].origins[0].address == p.traffic[1].origins[0].address:
		p.processes = []*process{given[0], given[0]}
	default:
		i := p.sideAt(given[0].HostPort())
		if i < 0 {
			return errors.New("the URLs have different hosts, so -pprof needs an address for each, as in -pprof A,B (the same twice for one process)")
		}
		p.processes[i] = given[0]
	}
	return nil
}

// sideAt returns the first side that sends requests to a host and port, or -1.
func (p *plan) sideAt(address string) int {
	return slices.IndexFunc(p.traffic, func(t *traffic) bool {
		return slices.ContainsFunc(t.origins, func(o *origin) bool { return o.address == address })
	})
}
