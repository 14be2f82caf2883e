package registry

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// A pool is large enough not to share an allocation with another.
type pool struct {
	gets atomic.Uint64
	idle int
	_    *int
}

func (p *pool) sample() MemoryStats { return MemoryStats{Gets: p.gets.Load(), Idle: p.idle} }

func TestAgainstModel(t *testing.T) {
	type listed struct {
		*pool
		name   string
		remove func()
	}
	for seed := range uint64(20) {
		random := rand.New(rand.NewPCG(seed, 0))
		var (
			list  List[MemoryStats]
			pools []listed
			gets  = map[string]uint64{} // by every pool that ever had the name
		)
		for step := range 500 {
			switch op := random.IntN(4); {
			case op == 0 || len(pools) == 0:
				p := listed{pool: &pool{idle: random.IntN(9)}, name: fmt.Sprint(random.IntN(4))}
				if random.IntN(2) == 0 {
					p.remove = Add(&list, p.name, p.pool, (*pool).sample)
				} else {
					p.remove = AddFunc(&list, p.name, p.sample)
				}
				pools = append(pools, p)
			case op == 1:
				p := pools[random.IntN(len(pools))]
				p.gets.Add(1)
				gets[p.name]++
			case op == 2:
				i := random.IntN(len(pools))
				pools[i].remove()
				pools[i].gets.Add(100) // too late to count
				pools[i].remove()
				pools = slices.Delete(pools, i, i+1)
			default:
				rows := map[string]Row[MemoryStats]{}
				for _, p := range pools {
					row := rows[p.name]
					rows[p.name] = Row[MemoryStats]{p.name, row.Pools + 1, MemoryStats{Gets: gets[p.name], Idle: row.Stats.Idle + p.idle}}
				}
				var want []Row[MemoryStats]
				for _, name := range slices.Sorted(maps.Keys(rows)) {
					want = append(want, rows[name])
				}
				if got := list.Read(); !slices.Equal(got, want) {
					t.Fatalf("seed %d, step %d:\ngot  %+v\nwant %+v", seed, step, got, want)
				}
			}
		}
	}
}

func TestCollectedPoolLeavesItsTotals(t *testing.T) {
	var list List[MemoryStats]
	kept, dropped := &pool{idle: 1}, &pool{idle: 10}
	kept.gets.Store(2)
	dropped.gets.Store(20)
	Add(&list, "p", kept, (*pool).sample)
	remove := Add(&list, "p", dropped, (*pool).sample)
	list.Read()
	runtime.KeepAlive(dropped)

	members := func() int {
		list.mu.Lock()
		defer list.mu.Unlock()
		return len(list.groups["p"].members)
	}
	for i := 0; members() > 1; i++ {
		if i == 1000 {
			t.Fatal("the list keeps a pool that nothing else refers to")
		}
		runtime.GC()
		if got := list.Read()[0].Stats.Gets; got != 22 {
			t.Fatalf("%d Gets while the pool is collected, want 22", got)
		}
	}
	remove()
	if got, want := list.Read(), []Row[MemoryStats]{{"p", 1, MemoryStats{Gets: 22, Idle: 1}}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	runtime.KeepAlive(kept)
}

func TestTotalThatDipsIsHeld(t *testing.T) {
	var list List[MemoryStats]
	p := new(pool)
	AddFunc(&list, "p", p.sample)
	for _, step := range [][2]uint64{{5, 5}, {4, 5}, {6, 6}} {
		p.gets.Store(step[0])
		if got := list.Read()[0].Stats.Gets; got != step[1] {
			t.Errorf("the pool says %d: got %d, want %d", step[0], got, step[1])
		}
	}
}

func TestLongestVacantNameIsForgotten(t *testing.T) {
	var list List[MemoryStats]
	one := func() MemoryStats { return MemoryStats{Gets: 1} }
	AddFunc(&list, "once", one)()
	for i := range 2 * maxVacant {
		if i%(maxVacant/2) == 0 {
			AddFunc(&list, "often", one)()
		}
		AddFunc(&list, fmt.Sprint(i), one)()
	}
	if len(list.groups) != maxVacant {
		t.Errorf("%d names are kept, want %d", len(list.groups), maxVacant)
	}
	AddFunc(&list, "once", one)
	AddFunc(&list, "often", one)
	want := []Row[MemoryStats]{{"often", 1, MemoryStats{Gets: 5}}, {"once", 1, MemoryStats{Gets: 1}}}
	if got := list.Read(); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestSlowPoolDelaysNoOther(t *testing.T) {
	var list List[MemoryStats]
	entered, release := make(chan struct{}), make(chan struct{})
	AddFunc(&list, "p", func() MemoryStats {
		close(entered)
		<-release
		return MemoryStats{}
	})
	remove := AddFunc(&list, "p", func() MemoryStats { return MemoryStats{Gets: 3, Idle: 1} })
	rows := make(chan []Row[MemoryStats])
	go func() { rows <- list.Read() }()
	<-entered
	remove()
	AddFunc(&list, "q", new(pool).sample)()
	close(release)
	if got, want := <-rows, []Row[MemoryStats]{{"p", 1, MemoryStats{Gets: 3}}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestPanicLeavesTheListUsable(t *testing.T) {
	var list List[MemoryStats]
	remove := AddFunc(&list, "p", func() MemoryStats { panic("broken") })
	for _, call := range []func(){func() { list.Read() }, remove} {
		func() {
			defer func() {
				if r := recover(); r != "broken" {
					t.Errorf("recovered %v", r)
				}
			}()
			call()
		}()
	}
	if rows := list.Read(); len(rows) > 0 {
		t.Errorf("still listed: %+v", rows)
	}
}

func TestTotalsNeverFallUnderStress(t *testing.T) {
	var (
		list    List[MemoryStats]
		highest atomic.Uint64 // in a Read that has returned
		all     sync.WaitGroup
	)
	check := func() {
		floor := highest.Load()
		for _, row := range list.Read() {
			if row.Stats.Gets < floor {
				t.Errorf("Gets fell from %d to %d", floor, row.Stats.Gets)
			}
			highest.CompareAndSwap(floor, row.Stats.Gets)
		}
	}
	for range 4 {
		all.Go(func() {
			for i := 0; i < 2000 && !t.Failed(); i++ {
				p, calls := new(pool), 0 // calls has no lock: the list must be one
				remove := Add(&list, "p", p, func(p *pool) MemoryStats {
					calls++
					s := p.sample()
					runtime.Gosched()
					return s
				})
				p.gets.Add(1)
				check()
				runtime.KeepAlive(p)
				if i%10 > 0 { // the rest are left to the collector
					remove()
				}
				if i%100 == 0 {
					runtime.GC()
				}
			}
		})
	}
	all.Wait()
	AddFunc(&list, "p", new(pool).sample)
	if got := list.Read()[0].Stats.Gets; got != 8000 {
		t.Errorf("%d Gets in the end, want 8000", got)
	}
}

// filled returns an S with n in each number.
func filled[S any](n int64) (s S) {
	v := reflect.ValueOf(&s).Elem()
	for i := range v.NumField() {
		if field := v.Field(i); field.CanInt() || field.CanUint() {
			field.Set(reflect.ValueOf(n).Convert(field.Type()))
		}
	}
	return s
}

// checkSample fails for a field that one of the methods of S has left out.
func checkSample[S Sample[S]](t *testing.T) {
	small, large := filled[S](2), filled[S](5)
	for _, field := range reflect.VisibleFields(reflect.TypeFor[S]()) {
		if field.Type.Kind() == reflect.Interface {
			continue
		}
		expect := func(method string, s S, want int64) {
			if got := reflect.ValueOf(s).FieldByName(field.Name).Convert(reflect.TypeFor[int64]()).Int(); got != want {
				t.Errorf("%T.%s: %s is %d, want %d", s, method, field.Name, got, want)
			}
		}
		if field.Name == "OldestLease" {
			expect("Plus", small.Plus(large), 5)
		} else {
			expect("Plus", small.Plus(large), 7)
		}
		expect("AtLeast", large.AtLeast(small), 5)
		if field.Type.Kind() == reflect.Uint64 || field.Name == "WaitTime" {
			expect("Totals", small.Totals(), 2)
			expect("AtLeast", small.AtLeast(large), 5)
		} else {
			expect("Totals", small.Totals(), 0)
			expect("AtLeast", small.AtLeast(large), 2)
		}
	}
}

func TestSamplesCoverEveryField(t *testing.T) {
	checkSample[MemoryStats](t)
	checkSample[WorkerStats](t)
	checkSample[ResourceStats](t)

	if got := (WorkerStats{QueueLimit: 8}).Plus(WorkerStats{QueueLimit: -1}).QueueLimit; got >= 0 {
		t.Errorf("a queue of 8 and an unlimited one sum to %d", got)
	}
	refused := errors.New("refused")
	if got := (ResourceStats{}).Plus(ResourceStats{LastOpenError: refused}).LastOpenError; !errors.Is(got, refused) {
		t.Errorf("the sum's error is %v", got)
	}
}
