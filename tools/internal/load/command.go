package load

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/progress"
	"github.com/repool/repool/tools/internal/saved"
)

const description = `Sends requests to URL at a fixed rate or concurrency. Two URLs are compared in
alternating rounds, and each gets the whole load. With -pprof it also shows what
a request costs the target. Ctrl-C prints and saves what there is.

Examples:
  repool load -rate 5000 -for 60s -pprof localhost:6060 -max-p99 20ms URL
  repool load -c 50,100,200 -n 100000 -timeout 2s URL
  repool load -c 8 -H 'Content-Type: application/json' -d @order.json OLD NEW
  repool load -requests requests.txt -H @secrets.txt -fail-slower 5% OLD NEW`

// Command returns the load command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "load",
		Usage:       "measure a service's latency, allocation and collections under load",
		ArgsUsage:   "URL [URL] | -requests FILE [URL [URL]]",
		Description: description,
		// A header or a body may hold commas.
		DisableSliceFlagSeparator: true,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "rate", Usage: "send `N` requests a second (or 30/1m), and time each from when it was due"},
			&cli.StringFlag{Name: "c", Usage: "keep `N` requests in flight (default 10); a list is a sweep; with -rate, the most in flight (default 1000)"},
			&cli.IntFlag{Name: "n", Usage: "stop after `N` requests", HideDefault: true},
			&cli.DurationFlag{Name: "for", Usage: "stop after this `TIME` (default 10s, without -n)", HideDefault: true},
			&cli.DurationFlag{Name: "warmup", Aliases: []string{"warm-up"}, Usage: "first send the same load for this `TIME`, uncounted", HideDefault: true},
			&cli.DurationFlag{Name: "timeout", Value: 10 * time.Second, Usage: "fail a request after this `TIME`"},
			&cli.StringFlag{Name: "requests", Usage: "send the requests in `FILE` in turn: URLs, or vegeta's text format; a URL argument replaces their host", TakesFile: true},
			&cli.StringFlag{Name: "X", Usage: "use this `METHOD` (default GET, or POST with -d)"},
			&cli.StringSliceFlag{Name: "H", Usage: "add a `HEADER`, as in 'Accept: text/html'; @FILE has one on each line"},
			&cli.StringSliceFlag{Name: "d", Usage: "send `DATA` as the body; @FILE sends a file as it is, @- standard input"},
			&cli.BoolFlag{Name: "L", Usage: "follow redirects, to any host"},
			&cli.BoolFlag{Name: "k", Usage: "do not check TLS certificates"},
			&cli.StringFlag{Name: "cert", Usage: "offer the client certificate in the PEM `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "key", Usage: "take its key from `FILE`, if -cert lacks it", TakesFile: true},
			&cli.StringFlag{Name: "cacert", Usage: "trust only the authorities in the PEM `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "unix-socket", Usage: "connect through the socket at `PATH`", TakesFile: true},
			&cli.StringSliceFlag{Name: "pprof", Usage: "read the target's memory from net/http/pprof at `ADDRESS`; A,B for two URLs"},
			&cli.StringSliceFlag{Name: "pprof-header", Usage: "send a `HEADER`, or those in @FILE, to the pprof pages"},
			&cli.DurationFlag{Name: "max-p99", Usage: "exit 1 if p99 is over this `TIME`, or over 1% fail", HideDefault: true},
			&cli.StringFlag{Name: "max-errors", Usage: "exit 1 if more than `N` requests, or N%, fail"},
			&cli.StringFlag{Name: "fail-slower", Usage: "with two URLs, exit 1 if B is shown to be worse by more than `PERCENT`"},
			&cli.StringFlag{Name: "fail-allocs", Usage: "with two URLs and -pprof, exit 1 if bytes or allocations a request grow by more than `PERCENT`"},
			&cli.BoolFlag{Name: "expect-redirects", Usage: "let redirects meet thresholds, for a target whose job they are"},
			&cli.StringFlag{Name: "o", Usage: "save the result in `FILE`, for repool report"},
			cli.FormatFlag(),
		},
		Action: run,
	}
}

func run(ctx context.Context, cmd *cli.Command) error {
	p, err := newPlan(ctx, cmd)
	if err != nil {
		return err
	}
	for _, s := range p.processes {
		if s != nil {
			defer s.Close()
		}
	}
	file := cmd.String("o")
	if file != "" {
		if err := saved.CheckWritable(file); err != nil {
			return err
		}
	}
	ctx, stop := proc.UntilHangUp(ctx)
	defer stop()
	result, unproven := p.execute(ctx, progress.New(cmd.ErrWriter))
	if result == nil {
		return unproven
	}

	// Saving comes first: writing to a closed pipe ends the process.
	if file != "" {
		err = saved.Write(file, result)
	}
	if cli.Format(cmd) == cli.JSON {
		err = errors.Join(err, cli.WriteJSON(cmd.Writer, result))
	} else {
		err = errors.Join(err, WriteText(cmd.Writer, result))
	}
	switch {
	case err != nil:
		return err
	case len(result.Missed) > 0:
		return cli.Findingsf("%s", strings.Join(result.Missed, "; "))
	case result.Interrupted && p.gates.any():
		return errors.New("interrupted, so the thresholds are not proven")
	}
	return unproven
}
