package resource

import (
	"context"
	"errors"
)

// Do acquires a resource, calls f with it and ends the lease. It returns the
// error of Acquire or of f. f must not keep the resource.
//
// If f returns an error, panics or calls runtime.Goexit, the resource is
// discarded, since a reply may be half read. Wrap an error in [Keep] if it left
// the resource sound.
func (p *Pool[T]) Do(ctx context.Context, f func(T) error) error {
	l, err := p.Acquire(ctx)
	if err != nil {
		return err
	}
	defer l.Discard()
	sound, err := unmark(f(l.entry.value))
	if sound {
		l.Release()
	}
	return err
}

// Keep tells [Pool.Do] that err left the resource sound, as "no such key" does.
// Do then releases the resource and returns err itself. The mark may be wrapped;
// among joined errors, each must have it. Keep(nil) is nil.
func Keep(err error) error {
	if _, marked := err.(*keepError); marked || err == nil { //nolint:errorlint // only the outermost mark is redundant
		return err
	}
	return &keepError{err}
}

// A keepError is the mark of Keep.
type keepError struct{ error }

func (e *keepError) Unwrap() error { return e.error }

// A spentError covers marks that one Do has seen, so that an enclosing Do does
// not take them to speak of its own resource.
type spentError struct{ error }

func (e *spentError) Unwrap() error { return e.error }

// unmark reports whether the result of Do's function left the resource sound,
// and returns the error for Do's caller.
func unmark(err error) (sound bool, _ error) {
	if err == nil {
		return true, nil
	}
	if k, ok := err.(*keepError); ok { //nolint:errorlint // only the outermost mark can be taken off
		sound, err = true, k.error
	}
	if kept(err) {
		return true, &spentError{err}
	}
	return sound, err
}

// kept reports whether every branch of err's tree has a mark that is not spent.
func kept(err error) bool {
	for ; err != nil; err = errors.Unwrap(err) {
		switch err := err.(type) { //nolint:errorlint // this walks the tree itself
		case *keepError:
			return true
		case *spentError:
			return false
		case interface{ Unwrap() []error }:
			branches := err.Unwrap()
			for _, branch := range branches {
				if !kept(branch) {
					return false
				}
			}
			return len(branches) > 0
		}
	}
	return false
}
