package given

var (
	addr     string
	exchange func(context.Context, net.Conn) error
)
