package poolstats

import (
	"math"
	"runtime/metrics"
	"time"
)

// A report is the JSON that [Handler] serves, and all that its page knows.
type report struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Pools   []entry   `json:"pools"`
	GC      collector `json:"gc"`
}

// An entry is a heading and the figures of one kind of pool, which JSON joins
// into one object.
type entry interface{ isEntry() }

type heading struct {
	Name     string   `json:"name"`
	Kind     string   `json:"kind"`
	Count    int      `json:"count"`
	Warnings warnings `json:"warnings"`
}

func (heading) isEntry() {}

type memoryEntry struct {
	heading
	MemoryStats
}

type workersEntry struct {
	heading
	WorkerStats
}

type resourceEntry struct {
	heading
	ResourceStats
	LastError string `json:"lastOpenError,omitempty"`
}

func newReport(s Snapshot) report {
	pools := make([]entry, 0, len(s.Memory)+len(s.Workers)+len(s.Resources))
	for i, w := range memoryHistory.judge(s.Memory) {
		p := s.Memory[i]
		pools = append(pools, memoryEntry{heading{p.Name, "memory", p.Count, w}, p.Stats})
	}
	for i, w := range workersHistory.judge(s.Workers) {
		p := s.Workers[i]
		pools = append(pools, workersEntry{heading{p.Name, "workers", p.Count, w}, p.Stats})
	}
	for i, w := range resourceHistory.judge(s.Resources) {
		p := s.Resources[i]
		e := resourceEntry{heading: heading{p.Name, "resource", p.Count, w}, ResourceStats: p.Stats}
		if err := p.Stats.LastOpenError; err != nil {
			e.LastError = masked(err)
		}
		pools = append(pools, e)
	}
	return report{Version: 1, Time: time.Now(), Pools: pools, GC: readCollector()}
}

// collector is the garbage collector's figures.
type collector struct {
	Collections  uint64        `json:"collections"`
	AllocBytes   uint64        `json:"allocBytes"`
	AllocObjects uint64        `json:"allocObjects"`
	CPUTime      time.Duration `json:"cpuTime"`
	LiveBytes    uint64        `json:"liveBytes"`
	GoalBytes    uint64        `json:"goalBytes"`
	LimitBytes   uint64        `json:"limitBytes"` // GOMEMLIMIT; 0: none
	Goroutines   uint64        `json:"goroutines"`
}

// readCollector does not stop the world, as runtime.ReadMemStats would.
func readCollector() collector {
	samples := []metrics.Sample{
		{Name: "/gc/cycles/total:gc-cycles"},
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/gc/heap/allocs:objects"},
		{Name: "/cpu/classes/gc/total:cpu-seconds"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/gc/heap/goal:bytes"},
		{Name: "/gc/gomemlimit:bytes"},
		{Name: "/sched/goroutines:goroutines"},
	}
	metrics.Read(samples)
	value := func(i int) uint64 {
		switch v := samples[i].Value; v.Kind() {
		case metrics.KindUint64:
			return v.Uint64()
		case metrics.KindFloat64:
			return uint64(v.Float64() * float64(time.Second))
		}
		return 0 // a later runtime may drop a metric
	}
	c := collector{
		Collections: value(0), AllocBytes: value(1), AllocObjects: value(2), CPUTime: time.Duration(value(3)),
		LiveBytes: value(4), GoalBytes: value(5), LimitBytes: value(6), Goroutines: value(7),
	}
	if c.LimitBytes == math.MaxInt64 {
		c.LimitBytes = 0
	}
	return c
}
