// Package repool reuses memory: objects with [Pool], slices with [SlicePool],
// byte buffers with [BufferPool], and values that only the caller can make with
// [FreeList]. For many small values that end together, see package arena.
//
// The zero value of each pool is ready to use, and safe for many goroutines at
// once. Set its fields before its first use and leave them alone afterwards. A
// pool must not be copied after its first use. A Put happens before the Get that
// returns the same value; a pool orders nothing else.
//
// # Clean by default
//
// Get never returns the last user's data, not in spare capacity either, unless
// the pool says Dirty or is a FreeList. A pool whose fields do not let it keep that
// promise panics at every use, naming the remedy.
//
// # Memory follows demand
//
// With no field set, a pool keeps what its users have lately asked for, and a few
// MiB more at most. An idle value outlives any number of garbage collections, and
// goes once it has been unused for the pool's IdleTimeout, within twice that. Values
// that have grown are kept while large uses are common, and replaced when they are
// rare. Near GOMEMLIMIT, pools let go of their idle values after each collection. A
// pool that is no longer reachable is collected with all that it holds.
//
// Any value may be dropped without notice, so things that must be closed belong
// in package resource instead.
//
// # Finding mistakes
//
// A value must not be used after Put, nor put twice. Build or test with
// -tags repoolcheck to have both mistakes panic with the stacks involved.
package repool
