package repoolotel_test

import (
	"context"
	"fmt"
	"log"
	"runtime"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/repool/repool"
	repoolotel "github.com/repool/repool/contrib/otel"
)

func ExampleRegister() {
	reader := sdkmetric.NewManualReader() // a service has an exporter here
	registration, err := repoolotel.Register(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader)))
	if err != nil {
		log.Fatal(err)
	}

	replies := &repool.BufferPool{Name: "replies"}
	for range 3 {
		replies.Put(replies.Get())
	}

	var data metricdata.ResourceMetrics
	if err := reader.Collect(context.Background(), &data); err != nil {
		log.Fatal(err)
	}
	for _, m := range data.ScopeMetrics[0].Metrics {
		if m.Name != "repool.memory.gets" {
			continue
		}
		for _, point := range m.Data.(metricdata.Sum[int64]).DataPoints {
			if name, _ := point.Attributes.Value("repool.pool.name"); name.AsString() == "replies" {
				fmt.Println(m.Name, point.Value)
			}
		}
	}
	runtime.KeepAlive(replies)
	if err := registration.Unregister(); err != nil {
		log.Fatal(err)
	}
	// Output: repool.memory.gets 3
}
