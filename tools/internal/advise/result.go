// Package advise is the command "repool advise": it reads CPU and allocation
// profiles, and says at which of the user's lines reuse would pay.
//
// Profiles are summed into evidence, whose samples are attributed to sites, one
// for each line. Each site is judged to show one pattern, and each pattern has
// one remedy. The source, where it is at hand, says what a stack cannot: where
// a value was made (origin.go), and where it goes (fate.go).
package advise

import (
	"time"

	"github.com/repool/repool/tools/internal/advise/fix"
	"github.com/repool/repool/tools/internal/saved"
)

// The verdicts.
const (
	Worthwhile = "worthwhile" // some line would gain from a change
	Little     = "little"     // there is little or nothing to win by reuse
	Idle       = "idle"       // the profiles show too little work to tell
)

// The pieces of advice.
const (
	Pool        = "pool"
	Buffer      = "buffer"
	Slice       = "slice"
	IOPool      = "iopool"
	Preallocate = "preallocate"
	Arena       = "arena"
	Workers     = "workers"
	Connections = "connections"
	Leave       = "leave"
)

// A Result is the command's JSON, and what it saves. Shares run from 0 to 1.
type Result struct {
	saved.Header
	Input     string      `json:"input"`
	Verdict   string      `json:"verdict"`
	Summary   string      `json:"summary"`
	CPU       *CPU        `json:"cpu,omitempty"`
	Allocated *Allocated  `json:"allocated,omitempty"`
	Sites     []Site      `json:"sites"`
	Elsewhere []Elsewhere `json:"elsewhere,omitempty"`
	Tuning    string      `json:"tuning,omitempty"`
	Notes     []string    `json:"notes,omitempty"`
	Flame     *Flame      `json:"flame,omitempty"`
	Fix       *fix.Result `json:"fix,omitempty"`
}

// CPU gives the shares of CPU time that reuse can save. Total is their sum.
type CPU struct {
	Time       time.Duration `json:"time"`
	Allocation float64       `json:"allocation"`
	Collection float64       `json:"collection"`
	Goroutines float64       `json:"goroutines"`
	Dialling   float64       `json:"dialling"`
	Total      float64       `json:"total"`
}

// Allocated sums up the allocation profiles.
type Allocated struct {
	Bytes     int64   `json:"bytes"`
	PerSecond float64 `json:"perSecond,omitempty"` // in one process; 0 if unknown
	Live      int64   `json:"live,omitempty"`      // in one process; 0 if unknown
}

// A Site is a line, and the advice for it.
type Site struct {
	File     string  `json:"file"`
	Line     int64   `json:"line"`
	Function string  `json:"function"`
	Share    float64 `json:"share"`          // of bytes allocated
	Size     int64   `json:"size,omitempty"` // of a typical object
	Gain     float64 `json:"gain,omitempty"` // share of CPU saved at most; 0 without a CPU profile
	Advice   string  `json:"advice"`
	Why      string  `json:"why"`
	Source   string  `json:"source,omitempty"`
	Snippet  string  `json:"snippet,omitempty"`

	Dependency bool `json:"dependency,omitempty"` // the change is to a third party's code

	path string // of File on this machine, if it is here
}

// Elsewhere is what a package's goroutines allocate outside the user's code.
type Elsewhere struct {
	Package string  `json:"package"`
	Share   float64 `json:"share"`
}

// A Flame is a function in the tree of allocating calls.
type Flame struct {
	Function string   `json:"function"`
	Bytes    int64    `json:"bytes"`
	Own      bool     `json:"own,omitempty"`
	Calls    []*Flame `json:"calls,omitempty"`
}
