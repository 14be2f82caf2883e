package load

import (
	"context"
	"io"
	"net"
	"strconv"
	"time"

	"github.com/repool/repool/tools/internal/service"
)

// A process is the program behind a URL, as -pprof shows it. Only check changes it.
type process struct {
	*service.Service
	servesPools bool
	cpu         cpuClock // nil if it cannot be had
}

// A cpuClock returns the processor time that a process has used.
//
// Package net/http/pprof gives that only in a CPU profile, which slows the target,
// makes it allocate, and locks out any other profiler. So it comes from the
// operating system, for a target on this machine.
type cpuClock func() (time.Duration, error)

// check reads the process once, and finds out what more it can tell.
func (p *process) check(ctx context.Context) error {
	first, err := p.read(ctx)
	if err != nil {
		return err
	}
	// Where the page is missing, the request goes to the service's catch-all
	// handler as one that we do not count. So it is tried only once.
	p.servesPools = readPools(ctx, p.Service) != nil

	host, port, _ := net.SplitHostPort(p.HostPort())
	if number, _ := strconv.ParseUint(port, 10, 16); first.onUnix && isLocal(host) {
		p.cpu = findProcess(uint16(number), func() (string, error) { return p.commandLine(ctx) })
	}
	return nil
}

func isLocal(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

func (p *process) commandLine(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	body, err := p.Open(ctx, "pprof/cmdline", "")
	if err != nil {
		return "", err
	}
	defer body.Close()
	text, err := io.ReadAll(io.LimitReader(body, 1<<20))
	return string(text), err
}

// read takes one reading. The clock is read first, as the target reads its
// counters before it writes the page.
func (p *process) read(ctx context.Context) (*memStats, error) {
	var cpu time.Duration
	var clockErr error
	if p.cpu != nil {
		cpu, clockErr = p.cpu()
	}
	m, err := readMemStats(ctx, p.Service)
	if err == nil && clockErr == nil {
		m.cpu = cpu
	}
	return m, err
}
