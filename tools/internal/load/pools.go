package load

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/repool/repool/tools/internal/service"
)

const maxPoolsPage = 16 << 20

type poolKey struct{ name, kind string }

type poolCounts struct{ gets, hits int64 }

// poolTotals holds counts for each named pool of the target.
type poolTotals map[poolKey]poolCounts

// readPools returns the totals on /debug/pools, or nil for a target that does
// not serve that page, as most do not.
func readPools(ctx context.Context, s *service.Service) poolTotals {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	body, err := s.Open(ctx, "pools", "format=json")
	if err != nil {
		return nil
	}
	defer body.Close()
	var page struct {
		Pools []struct {
			Name, Kind      string
			Gets, Hits      int64 // of a memory pool
			Acquires, Opens int64 // of a resource pool
		}
	}
	text, err := io.ReadAll(io.LimitReader(body, maxPoolsPage))
	if err != nil || json.Unmarshal(text, &page) != nil || page.Pools == nil {
		return nil
	}
	totals := poolTotals{}
	for _, p := range page.Pools {
		totals[poolKey{p.Name, p.Kind}] = poolCounts{p.Gets + p.Acquires, p.Hits + p.Acquires - p.Opens}
	}
	return totals
}

// add adds the use between two readings.
func (t poolTotals) add(before, after poolTotals) {
	for key, now := range after {
		if then, sum := before[key], t[key]; now.gets > then.gets {
			t[key] = poolCounts{sum.gets + now.gets - then.gets, sum.hits + now.hits - then.hits}
		}
	}
}

func (t poolTotals) list() []Pool {
	var pools []Pool
	for key, c := range t {
		pools = append(pools, Pool{key.name, key.kind, c.gets, min(max(float64(c.hits)/float64(c.gets), 0), 1)})
	}
	slices.SortFunc(pools, func(a, b Pool) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind)) })
	return pools
}
