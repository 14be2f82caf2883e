package arena

import "math/bits"

// An arena's table is a hash table of slabs. Its length is a power of two, and it is at
// most half full. A slab whose place is taken has the next free one.
const minTable = 8

// place returns where the search for a key begins, before it is cut to a table's length.
func (k typeKey) place() uint { return uint(uint64(k) * 0x9e3779b97f4a7c15 >> 40) }

// find returns the slab of a type, or nil.
func (a *Arena) find(key typeKey) *slab {
	for i := key.place(); len(a.table) > 0; i++ {
		s := &a.table[i&uint(len(a.table)-1)]
		if s.key == key {
			return s
		}
		if s.key == 0 {
			break
		}
	}
	return nil
}

// addSlab returns an empty slab for a type that has none. Other slabs may move.
func (a *Arena) addSlab(key typeKey, valueSize int, pointers bool) *slab {
	if 2*(len(a.slabs)+1) > len(a.table) {
		a.rebuildTable(len(a.slabs)+1, func(*slab) bool { return true })
	}
	return a.insert(slab{key: key, valueSize: valueSize, pointers: pointers})
}

func (a *Arena) insert(s slab) *slab {
	for i := s.key.place(); ; i++ {
		if place := &a.table[i&uint(len(a.table)-1)]; place.key == 0 {
			*place = s
			a.slabs = append(a.slabs, place)
			return place
		}
	}
}

// rebuildTable moves the slabs that stay to a table with room for n.
func (a *Arena) rebuildTable(n int, stays func(*slab) bool) {
	old, size := a.slabs, max(minTable, 2<<bits.Len(uint(max(n, 1)-1)))
	a.table, a.slabs = make([]slab, size), make([]*slab, 0, size/2)
	for _, s := range old {
		if stays(s) {
			a.insert(*s)
		}
	}
}
