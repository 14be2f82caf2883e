// Package arena makes many small values that end together: the nodes of a parse,
// the rows of a batch, everything of one request.
//
// All that was made in an [Arena] ends at its [Arena.Reset], or when it is given to
// [Pool.Put]. The memory is then zeroed and used again, so copy out what must last.
// Only the strings of [Arena.String] last by themselves.
//
// A mistake costs a stale value: a pointer that was kept too long reads zeroes, or a
// later value of the same type. It cannot corrupt the heap, since an arena's storage
// is ordinary typed memory that the collector sees in full. Values may point to the
// heap, and the heap to them. An arena that is never put is ordinary garbage, and its
// values stay valid. Build with -tags repoolcheck, or run repool test, to find stale
// values.
//
// A nil *Arena is the heap, so a library can take an optional one.
//
// Values lie side by side in larger allocations. So one that is reachable keeps its
// neighbours alive, and none can have a finalizer, cleanup or weak pointer of its own.
package arena
