// Package arena finds values that outlive the Put or the Reset of the arena that
// they were made in.
//
// Bad: the next user of the arena overwrites the result.
//
//	a := arenas.Get()
//	defer arenas.Put(a)
//	return arena.Of(a, node{id: id})
//
// Good:
//
//	a := arenas.Get()
//	defer arenas.Put(a)
//	return arena.Of(a, node{id: id}).id
package arena

import (
	"github.com/repool/repool/tools/internal/vet/check"
	"github.com/repool/repool/tools/internal/vet/check/lifetime"
	"github.com/repool/repool/tools/internal/vet/inventory"
)

// Check finds the misuse of arenas.
func Check(p *check.Pass) {
	lifetime.Watch(p, lifetime.Terms{
		Pools: []inventory.Kind{inventory.Arenas}, Get: "Get", Put: "Put",
		Used: lifetime.Text{
			Problem: "an arena, or a value made in it, is used after the arena's Put or Reset, when its next user may have it",
			Remedy:  "end the arena after the last use of all its values",
		},
		Escapes: lifetime.Text{
			Problem: "a value from an arena %s and outlives the arena's Put or Reset, so its next user overwrites it",
			Remedy:  "make it on the heap, or take the arena from the caller",
		},
		Twice: "it panics, or two users get the arena at once",
	})
}
