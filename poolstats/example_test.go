package poolstats_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"

	"github.com/repool/repool/poolstats"
	"github.com/repool/repool/workers"
)

func ExampleRead() {
	pool, err := workers.New(workers.Config{Name: "thumbnails", Max: 4})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	for _, p := range poolstats.Read().Workers {
		fmt.Printf("%s: %d of %d running\n", p.Name, p.Stats.Running, p.Stats.Max)
	}
	// Output: thumbnails: 0 of 4 running
}

func ExampleHandler() {
	pool, err := workers.New(workers.Config{Name: "thumbnails", Max: 4})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	mux := http.NewServeMux()
	mux.Handle("/debug/pools", poolstats.Handler())

	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/debug/pools?format=json", nil))
	var report struct{ Pools []struct{ Name, Kind string } }
	if err := json.Unmarshal(reply.Body.Bytes(), &report); err != nil {
		log.Fatal(err)
	}
	for _, p := range report.Pools {
		if p.Kind == "workers" {
			fmt.Println(p.Name)
		}
	}
	// Output: thumbnails
}

func ExampleRegisterDB() {
	db := sql.OpenDB(connector{}) // or sql.Open, with any driver
	defer db.Close()
	db.SetMaxOpenConns(20)

	unregister := poolstats.RegisterDB("orders", db)
	defer unregister()

	for _, p := range poolstats.Read().Resources {
		fmt.Printf("%s: %d of %d in use\n", p.Name, p.Stats.InUse, p.Stats.Max)
	}
	// Output: orders: 0 of 20 in use
}

// Counting its Gets and its calls of New shows whether a sync.Pool helps.
func ExampleRegisterMemory() {
	var gets, misses, puts atomic.Uint64
	pool := sync.Pool{New: func() any {
		misses.Add(1)
		return new([4096]byte)
	}}
	unregister := poolstats.RegisterMemory("pages", func() poolstats.MemoryStats {
		missed := misses.Load() // first, so that it is at most gets
		got := gets.Load()
		return poolstats.MemoryStats{Gets: got, Hits: got - missed, Puts: puts.Load()}
	})
	defer unregister()

	gets.Add(1)
	page := pool.Get()
	puts.Add(1)
	pool.Put(page)

	for _, p := range poolstats.Read().Memory {
		if p.Name == "pages" {
			fmt.Println("hits:", p.Stats.Hits)
		}
	}
	// Output: hits: 0
}

func ExampleRegisterWorkers() {
	jobs := make(chan string, 100)
	unregister := poolstats.RegisterWorkers("mail", func() poolstats.WorkerStats {
		return poolstats.WorkerStats{Queued: len(jobs), QueueLimit: cap(jobs)}
	})
	defer unregister()

	jobs <- "welcome"
	for _, p := range poolstats.Read().Workers {
		fmt.Printf("%s: %d of %d queued\n", p.Name, p.Stats.Queued, p.Stats.QueueLimit)
	}
	// Output: mail: 1 of 100 queued
}

func ExampleRegisterResource() {
	seats := make(chan struct{}, 8) // a semaphore
	unregister := poolstats.RegisterResource("uploads", func() poolstats.ResourceStats {
		return poolstats.ResourceStats{InUse: len(seats), Max: cap(seats)}
	})
	defer unregister()

	seats <- struct{}{}
	for _, p := range poolstats.Read().Resources {
		fmt.Printf("%s: %d of %d in use\n", p.Name, p.Stats.InUse, p.Stats.Max)
	}
	// Output: uploads: 1 of 8 in use
}
