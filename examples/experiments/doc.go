// Package experiments repeats the experiments that articles on pooling in Go
// quote. Each is one benchmark with three variants: NoPool, the textbook remedy
// and, where it has one, repool's.
//
// From the root of the repository, this runs them all:
//
//	go run ./tools/cmd/repool bench -budget 3m -compare NoPool,SyncPool,Builder,Channel,TwoIdle,KeepIdle,Repool ./examples/experiments
//
// The results, and what each one teaches, are in docs/experiments.md.
package experiments
