// This program is run by .ci/consumer, in a module of its own.
package main

import (
	"fmt"
	"log"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/repool/repool"
	repoolprom "github.com/repool/repool/contrib/prometheus"
)

var replies = repool.BufferPool{Name: "replies"}

func main() {
	prometheus.MustRegister(repoolprom.NewCollector())
	replies.Put(replies.Get())

	families, err := prometheus.DefaultGatherer.Gather()
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range families {
		if f.GetName() == "repool_memory_gets_total" && f.GetMetric()[0].GetCounter().GetValue() == 1 {
			fmt.Println("the Get reached Prometheus")
			return
		}
	}
	log.Fatal("no metric counts the Get")
}
