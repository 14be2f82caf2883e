package repoolprom_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/repool/repool"
	repoolprom "github.com/repool/repool/contrib/prometheus"
)

func ExampleNewCollector() {
	registry := prometheus.NewRegistry()
	registry.MustRegister(repoolprom.NewCollector())
	metrics := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})

	replies := &repool.BufferPool{Name: "replies"}
	for range 3 {
		replies.Put(replies.Get())
	}

	scrape := httptest.NewRecorder()
	metrics.ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for line := range strings.Lines(scrape.Body.String()) {
		if strings.HasPrefix(line, `repool_memory_gets_total{pool="replies"}`) {
			fmt.Print(line)
		}
	}
	runtime.KeepAlive(replies)
	// Output: repool_memory_gets_total{pool="replies"} 3
}
