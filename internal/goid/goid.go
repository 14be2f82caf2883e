// Package goid tells goroutines apart.
//
// On amd64 and arm64 it reads the register that holds the running goroutine,
// and never looks behind the address. Elsewhere, and with -tags repoolportable,
// it reads the number in a stack trace, which takes microseconds.
package goid

// An ID names a goroutine. No two goroutines have the same one at the same
// time, but one that has ended may pass its ID on.
type ID uint64

// Current returns the ID of the calling goroutine.
func Current() ID { return current() }
