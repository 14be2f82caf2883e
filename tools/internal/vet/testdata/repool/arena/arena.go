// Package arena stands in for the library's. It makes everything on the heap.
package arena

type Pool struct{ Name string }

func (p *Pool) Get() *Arena { return new(Arena) }
func (p *Pool) Put(*Arena)  {}

type Arena struct{ used int }

func (a *Arena) Reset()                 {}
func (a *Arena) String(b []byte) string { return string(b) }

func New[T any](a *Arena) *T                        { return new(T) }
func Of[T any](a *Arena, v T) *T                    { return &v }
func Make[E any](a *Arena, len, cap int) []E        { return make([]E, len, cap) }
func Append[S ~[]E, E any](a *Arena, s S, v ...E) S { return append(s, v...) }
func Clone[S ~[]E, E any](a *Arena, s S) S          { return append(s[:0:0], s...) }
