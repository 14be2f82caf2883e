// This program is run by .ci/consumer, in a module of its own.
package main

import (
	"context"
	"fmt"
	"log"

	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"

	"github.com/repool/repool"
	repoolotel "github.com/repool/repool/contrib/otel"
)

var replies = repool.BufferPool{Name: "replies"}

func main() {
	reader := sdkmetric.NewManualReader()
	if _, err := repoolotel.Register(sdkmetric.NewMeterProvider(sdkmetric.WithReader(reader))); err != nil {
		log.Fatal(err)
	}
	replies.Put(replies.Get())

	var data metricdata.ResourceMetrics
	if err := reader.Collect(context.Background(), &data); err != nil {
		log.Fatal(err)
	}
	for _, m := range data.ScopeMetrics[0].Metrics {
		if m.Name == "repool.memory.gets" && m.Data.(metricdata.Sum[int64]).DataPoints[0].Value == 1 {
			fmt.Println("the Get reached OpenTelemetry")
			return
		}
	}
	log.Fatal("no instrument counts the Get")
}
