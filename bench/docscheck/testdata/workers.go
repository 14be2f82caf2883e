package given

var (
	pool              *workers.Pool
	photos, ids, urls []string
	shrink            func(string)
	refresh           func(context.Context, string) error
	loadUser          func(context.Context) (string, error)
	fetch             func(context.Context, string) ([]byte, error)
)
