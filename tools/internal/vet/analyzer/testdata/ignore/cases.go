package ignore

import "sync"

var pool = sync.Pool{New: func() any { return new(int) }}

func SameLine(n *int) {
	pool.Put(n)
	*n = 0 //repool:ignore nothing else runs yet
}

func LineAbove(n *int) {
	pool.Put(n)
	//repool:ignore nothing else runs yet,
	// as this is still start-up
	*n = 0
}

func AfterAnotherDirective(n *int) {
	pool.Put(n)
	*n = 0 //nolint:staticcheck // repool:ignore nothing else runs yet
}

func OnlyItsOwnLine(n *int) {
	pool.Put(n) //repool:ignore this is not the faulty line
	*n = 0      // want use-after-put
}

func NoReason(n *int) {
	pool.Put(n)
	//repool:ignore
	*n = 0 // want use-after-put
}

func Get() any { return pool.Get() }
