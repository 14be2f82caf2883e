// Package unsure has code whose rules cannot be told from one path.
package unsure

import (
	"io"
	"sync"
)

type Item struct {
	N     int
	owned bool
	refs  int
}

var items = sync.Pool{New: func() any { return new(Item) }}

func Take() *Item {
	it := items.Get().(*Item)
	*it = Item{}
	return it
}

func Give(it *Item) { items.Put(it) }

func GiveTo(pool *sync.Pool, it *Item) { pool.Put(it) }

func (it *Item) isOwned() bool {
	if it.owned {
		return true
	}
	return false
}

func (it *Item) giveIfOwned() {
	if it.isOwned() {
		Give(it)
	}
}

func FlagThroughAMethod(it *Item) int {
	it.giveIfOwned()
	return it.N
}

type Cache struct{ backing io.Writer }

func (c *Cache) done(it *Item) {
	if c.backing != nil {
		Give(it)
	}
}

func (c *Cache) OptionalPart(it *Item) int {
	c.done(it)
	return it.N
}

func LastOfSeveralReferences(it *Item) {
	Give(it)
	var other Item
	if other.refs--; other.refs == 0 {
		Give(it)
	}
}

func level4(it *Item) { Give(it) }
func level3(it *Item) { level4(it) }
func level2(it *Item) { level3(it) }
func look2(it *Item)  { it.N++ }
func look1(it *Item)  { look2(it) }

func BothDeepInCalls() {
	it := Take()
	level2(it)
	look1(it)
}

type Session struct{ current *State }

type State struct{ scratch *Item }

func (s *Session) StoredInWhatIsDropped() {
	it := Take()
	s.current.scratch = it
	s.current = nil
	Give(it)
}

func NothingToPut(it *Item) {
	if it == nil {
		Give(it)
		Give(it)
	}
}

type handle struct {
	item         *Item
	small, large bool
}

func (h handle) TwoFlagsOfACopy() {
	if h.small {
		items.Put(h.item)
	}
	if h.large {
		items.Put(h.item)
	}
}

type left struct{ item *Item }

type right struct{ item *Item }

func OneTypeAtATime(v any) {
	if l, ok := v.(*left); ok && l != nil {
		Give(l.item)
	}
	if r, ok := v.(*right); ok && r != nil {
		Give(r.item)
	}
}

type crew struct {
	idle sync.Pool
	done int
}

type hand struct {
	crew    *crew
	shift   int
	scratch *[8]byte
}

func NewCrew() *crew {
	c := new(crew)
	c.idle.New = func() any { return &hand{crew: c, shift: 1, scratch: new([8]byte)} }
	return c
}

func (c *crew) Hire() *hand { return c.idle.Get().(*hand) }

func (h *hand) Retire() {
	h.crew.idle.Put(h)
	h.crew.done++
}

func (h *hand) RetireAndAsk() int {
	h.shift++
	h.crew.idle.Put(h)
	return h.shift // want use-after-put
}

func (h *hand) RetireAndWrite() {
	h.crew.idle.Put(h)
	h.scratch[0] = 1 // want use-after-put
}
