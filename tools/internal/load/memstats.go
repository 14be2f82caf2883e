package load

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/service"
)

const (
	readTimeout = 10 * time.Second
	maxHeapPage = 1 << 30
	keptPauses  = 256 // the length of runtime.MemStats.PauseNs
)

// memStats is the part of runtime.MemStats that ends the page heap?debug=1.
type memStats struct {
	totalAlloc, mallocs, heapAlloc, numGC int64
	pauses                                [keptPauses]time.Duration
	pageSize                              int64         // the cost of serving the page grows with it
	onUnix                                bool          // the page has MaxRSS
	cpu                                   time.Duration // from the operating system; 0 if unknown
}

func readMemStats(ctx context.Context, s *service.Service) (*memStats, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	body, err := s.Open(ctx, "pprof/heap", "debug=1")
	if err != nil {
		return nil, err
	}
	defer body.Close()
	m, err := parseMemStats(io.LimitReader(body, maxHeapPage))
	if err != nil {
		return nil, fmt.Errorf("%s/heap: %w", s, err)
	}
	return m, nil
}

var errNoMemStats = errors.New("the page has no runtime.MemStats; is it served by net/http/pprof?")

func parseMemStats(r io.Reader) (*memStats, error) {
	m := new(memStats)
	missing := map[string]*int64{"TotalAlloc": &m.totalAlloc, "Mallocs": &m.mallocs, "HeapAlloc": &m.heapAlloc, "NumGC": &m.numGC}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		m.pageSize += int64(len(lines.Bytes())) + 1
		field, ok := bytes.CutPrefix(lines.Bytes(), []byte("# "))
		if !ok {
			continue
		}
		name, value, _ := strings.Cut(string(field), " = ")
		var err error
		if to := missing[name]; to != nil {
			*to, err = strconv.ParseInt(value, 10, 64)
			delete(missing, name)
		} else if name == "PauseNs" {
			err = m.setPauses(value)
		}
		m.onUnix = m.onUnix || name == "MaxRSS"
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", name, err)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	if len(missing) > 0 || m.numGC < 0 {
		return nil, errNoMemStats
	}
	return m, nil
}

func (m *memStats) setPauses(list string) error {
	fields := strings.Fields(strings.Trim(list, "[]"))
	for i, field := range fields[:min(len(fields), keptPauses)] {
		ns, err := strconv.ParseInt(field, 10, 64)
		if err != nil {
			return err
		}
		m.pauses[i] = time.Duration(ns)
	}
	return nil
}

// pausesSince sums the pauses of the collections since an earlier reading, and
// counts those that the runtime has already overwritten.
func (m *memStats) pausesSince(earlier *memStats) (total, longest time.Duration, missed int64) {
	first := max(earlier.numGC, m.numGC-keptPauses)
	for i := first; i < m.numGC; i++ {
		pause := m.pauses[i%keptPauses]
		total, longest = total+pause, max(longest, pause)
	}
	return total, longest, first - earlier.numGC
}
