package given

type request struct{}

func (*request) reset() {}
