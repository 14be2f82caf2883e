// Package poolcheck defines an analyzer that finds misuse of sync.Pool and of
// repool's pools and leases.
//
// Each diagnostic's Category is its kind, which also ends its message:
//
//	escape          pooled storage outlives its Put
//	use-after-put   a value is read or written after its Put
//	double-put      a value is put twice
//	missing-reset   the last user's data is visible
//	unbounded-size  growable storage goes back with no cap
//	non-pointer     Put allocates each time
//	ineffective     the pool cannot help
//	wrong-shape     Get assumes a type or length that New or a Put does not supply
//	leak            a lease is not ended on some path
//	misconfigured   a repool pool would panic at first use
//
// The analyzer follows values through wrapper functions and methods, in other
// packages too, and is silent when unsure. A comment "//repool:ignore reason"
// silences its own line, or the next one if it stands alone.
package poolcheck

import (
	"context"

	"golang.org/x/tools/go/analysis"

	"github.com/repool/repool/tools/internal/vet/analyzer"
)

// Analyzer reports every kind of fault, unless its -kinds flag says otherwise.
var Analyzer = New()

// New returns an analyzer like [Analyzer], with flags of its own. A driver can
// run only one of them at a time.
func New() *analysis.Analyzer { return analyzer.New(context.Background()) }
