package given

var (
	mux           *http.ServeMux
	db            *sql.DB
	jobs          chan string
	meterProvider metric.MeterProvider
)
