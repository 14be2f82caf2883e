package advise

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/google/pprof/profile"

	"github.com/repool/repool/tools/internal/service"
)

// fetchTimeout is how long a service may take over a profile, beyond the time
// that it records.
const fetchTimeout = 30 * time.Second

// An observation is what one service did during a time.
type observation struct {
	before, after *profile.Profile // heap profiles
	cpu           *profile.Profile // nil if cpuErr says why
	cpuErr        error
	duration      time.Duration
}

// observe profiles a service for a whole number of seconds. An allocation
// profile is only as recent as the last collection, so it asks for one at both
// ends; net/http/pprof honours that for "heap", though not for "allocs".
func observe(ctx context.Context, s *service.Service, seconds int) (*observation, error) {
	var o observation
	var err error
	if o.before, err = fetch(ctx, s, "heap", "gc=1", 0); err != nil {
		return nil, err
	}
	start, length := time.Now(), time.Duration(seconds)*time.Second
	o.cpu, o.cpuErr = fetch(ctx, s, "profile", "seconds="+strconv.Itoa(seconds), length)
	if o.cpuErr != nil {
		// Often another profiler is running. The allocations still have a tale to tell.
		select {
		case <-time.After(length - time.Since(start)):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	o.duration = max(time.Since(start), length)
	if o.after, err = fetch(ctx, s, "heap", "gc=1", 0); err != nil {
		return nil, err
	}
	return &o, nil
}

func fetch(ctx context.Context, s *service.Service, name, query string, records time.Duration) (*profile.Profile, error) {
	ctx, cancel := context.WithTimeout(ctx, records+fetchTimeout)
	defer cancel()
	body, err := s.Open(ctx, "pprof/"+name, query)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	p, err := readProfile(body)
	if err != nil {
		return nil, fmt.Errorf("%s/%s: %w", s, name, err)
	}
	return p, nil
}

// addObservation adds what a service did.
func (e *evidence) addObservation(s *service.Service, o *observation) error {
	err := e.addInterval(o.before, o.after, o.duration)
	if err == nil && o.cpuErr == nil {
		err = e.add(o.cpu)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	if o.cpuErr != nil {
		e.notes = append(e.notes, fmt.Sprintf("There is no CPU profile: %v.", o.cpuErr))
	}
	return nil
}
