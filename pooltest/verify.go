// Package pooltest finds, in tests, the mistakes that pools let through: values
// that are never given back, and Reset functions that forget a field.
package pooltest

import (
	"testing"

	"github.com/repool/repool/internal/check"
	"github.com/repool/repool/internal/leak"
)

// Verify fails the test for each value or lease that is taken after this call
// and has not been given back when the test ends, saying where it was taken.
//
// Call it first. It checks in a t.Cleanup function, so after deferred calls and
// after cleanups that were registered later. It does not wait for goroutines.
//
// Leases of package resource are always checked. Memory pools are checked only
// with -tags repoolcheck; without it, Verify logs that. With the tag it also
// reports writes after Put that the pools have not yet come across.
//
// It sees the whole process, so it would blame a test for what a parallel test
// holds. Call it in a test that is not parallel: it then covers that test's
// subtests, parallel ones too.
func Verify(t testing.TB) {
	t.Helper()
	if !check.Enabled {
		t.Log("pooltest: memory pools were not checked; run the test with -tags repoolcheck")
	}
	watch, audit := leak.Start(), check.StartAudit()
	t.Cleanup(func() {
		t.Helper()
		defer watch.Stop()

		for _, loan := range watch.Outstanding() {
			t.Errorf("pooltest: %s was not given back; taken at:\n%v", loan.What, loan.Taken)
		}
		for _, report := range audit.Reports() {
			t.Errorf("%s", report)
		}
	})
}
