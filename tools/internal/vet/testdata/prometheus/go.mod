module github.com/prometheus/client_golang/prometheus

go 1.25.0
