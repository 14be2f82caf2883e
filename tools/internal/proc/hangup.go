package proc

import (
	"context"
	"os/signal"
	"syscall"
)

// UntilHangUp returns a context that also ends when the terminal closes, so
// that a command cleans up and saves as it does at Ctrl-C. Under nohup it does not.
func UntilHangUp(ctx context.Context) (context.Context, context.CancelFunc) {
	if signal.Ignored(syscall.SIGHUP) {
		return context.WithCancel(ctx)
	}
	return signal.NotifyContext(ctx, syscall.SIGHUP)
}
