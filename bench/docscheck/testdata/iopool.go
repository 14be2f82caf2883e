package given

var (
	w       http.ResponseWriter
	r       *http.Request
	page    io.Reader
	conn    net.Conn
	client  *http.Client
	target  *url.URL
	address string
	order   struct{}
)
