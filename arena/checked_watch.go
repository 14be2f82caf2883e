package arena

import "github.com/repool/repool/internal/engine"

// This file tells "repool test" about arenas and their chunks. A watched pool keeps
// neither. Nothing here is called without the repooltest tag.

//go:norace
func (sp *supply) putWatched(a *Arena) {
	if a.idle {
		sp.Watch.Put(a) // reports the second Put, before reset panics
	}
	a.reset("Put")
	*a = Arena{idle: true} // its strings and its supply are not given back
	sp.Store.Count(&sp.arenas, engine.Dropped)
	sp.Watch.Put(a)
}

//go:norace
func (sp *supply) putChunkWatched(a *Arena, s *slab, c chunk) {
	sp.Watch.PutPart(a, c.first, c.used, s.pointers)
}
