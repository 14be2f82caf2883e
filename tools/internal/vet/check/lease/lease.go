// Package lease finds leases of a resource pool that are never ended, and
// resources that are used or kept after their lease.
//
// Bad: each failed write costs the pool a place for good.
//
//	lease, _ := conns.Acquire(ctx)
//	if _, err := lease.Value().Write(ping); err != nil {
//		return err
//	}
//	lease.Release()
//
// Good:
//
//	lease, _ := conns.Acquire(ctx)
//	defer lease.Release()
//	_, err := lease.Value().Write(ping)
package lease

import (
	"slices"

	"github.com/repool/repool/tools/internal/vet/check"
	"github.com/repool/repool/tools/internal/vet/check/lifetime"
	"github.com/repool/repool/tools/internal/vet/finding"
	"github.com/repool/repool/tools/internal/vet/interp"
	"github.com/repool/repool/tools/internal/vet/inventory"
	"github.com/repool/repool/tools/internal/vet/model"
	"github.com/repool/repool/tools/internal/vet/sketch"
)

const endLater = "end the lease after the last use"

// Check finds the misuse of leases.
func Check(p *check.Pass) {
	lifetime.Watch(p, lifetime.Terms{
		Pools: []inventory.Kind{inventory.Leases}, Get: "Acquire", Put: "ended",
		Used:    lifetime.Text{Problem: "a resource is used after its lease has ended, when its next holder may have it", Remedy: endLater},
		Escapes: lifetime.Text{Problem: "a leased resource %s and outlives its lease", Remedy: "keep the lease for as long as the resource is used, or Hijack it"},
	})
	p.LeaseUse.On(func(e interp.Step, c *interp.Call) {
		lease := c.Args[0].Ref
		if end := e.Noted(interp.Ended, lease); end != nil && c.Op != model.End {
			f := interp.Common(e.At, end)
			fault := check.NewFault(finding.UseAfterPut, c.Name+" panics on a lease that has ended", endLater)
			fault.Cause = end.Shown(f).In
			p.Report(fault, e.At.Shown(f), check.At("Acquire", p.Source(lease, f)), check.At("ended", end.Shown(f)))
		}
	})
	p.Lost.On(func(e interp.Step, lease *interp.Node) {
		acquire, lost := lease.Root.Site, "lost"
		if e.At.Block.Doomed || e.Root.InTest() && isDiscarded(acquire) {
			return
		} else if e.At.In.Op == sketch.Return {
			lost = "return"
		}
		f := interp.Common(acquire, e.At)
		fault := check.NewFault(finding.Leak, "this lease is not ended on some path, so the pool loses a place for good", "defer its Release, and Discard it where it is broken")
		p.Report(fault, acquire.Shown(f), check.At(lost, e.At.Shown(f)))
	})
}

// isDiscarded reports whether the first result of a call is never looked at, as
// in a test that expects the call to fail.
func isDiscarded(call *interp.Site) bool {
	return len(slices.Collect(call.Fn.Readers(call.In))) == 0
}
