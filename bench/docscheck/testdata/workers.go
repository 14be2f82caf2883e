package given

var (
	pool              *workers.Pool
	server            *http.Server
	photos, ids, urls []string
	shrink            func(string)
	refresh           func(context.Context, string) error
	loadUser          func(context.Context) (string, error)
	fetch             func(context.Context, string) ([]byte, error)
)
