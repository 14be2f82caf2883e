// Package builder has only users that know which fields to set.
package builder

import "sync"

type Builder struct {
	Style int
	text  string
}

var builders = sync.Pool{New: func() any { return new(Builder) }}

func Get() *Builder { return builders.Get().(*Builder) }

func (b *Builder) Add(text string) { b.text += text }

func Put(b *Builder) {
	b.text = ""
	builders.Put(b)
}
