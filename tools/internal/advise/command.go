package advise

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/proc"
	"github.com/repool/repool/tools/internal/progress"
	"github.com/repool/repool/tools/internal/saved"
	"github.com/repool/repool/tools/internal/service"
)

const description = `Reads CPU and allocation profiles, says how much CPU reuse could win, and ranks
your own lines with one piece of advice each. The profiles come from a service
with net/http/pprof, from files, or from benchmarks that it runs.

Examples:
  repool advise http://localhost:6060 -for 30s
  repool advise cpu.pprof allocs.pprof
  repool advise -bench Encode ./codec`

const (
	defaultLiveTime  = 30 * time.Second
	defaultBenchTime = 2 * time.Second
)

// Command returns the advise command.
func Command() *cli.Command {
	return &cli.Command{
		Name:        "advise",
		Usage:       "find the lines where reuse would pay, and how much at most",
		ArgsUsage:   "URL... | FILE... | -bench REGEXP [PACKAGE...]",
		Description: description,
		// A header may hold commas.
		DisableSliceFlagSeparator: true,
		Flags: []cli.Flag{
			&cli.DurationFlag{Name: "for", Usage: "profile a service (default 30s), or each benchmark (default 2s), for this `TIME`", HideDefault: true},
			&cli.StringFlag{Name: "bench", Usage: "profile the benchmarks that match `REGEXP`"},
			&cli.StringFlag{Name: "tags", Usage: "with -bench, build with these `TAGS`"},
			&cli.DurationFlag{Name: "timeout", Value: 10 * time.Minute, Usage: "with -bench, give up on a package after this `TIME`"},
			&cli.StringSliceFlag{Name: "own", Usage: "count the packages below import `PATH` as yours (default: all but the standard library and dependencies)"},
			&cli.StringFlag{Name: "source", Value: ".", Usage: "look below `DIR` for source that was built elsewhere"},
			&cli.IntFlag{Name: "top", Value: 10, Usage: "list at most `N` lines"},
			&cli.StringSliceFlag{Name: "H", Usage: "send a `HEADER` to the pprof pages; @FILE has one on each line"},
			&cli.BoolFlag{Name: "k", Usage: "do not check TLS certificates"},
			&cli.StringFlag{Name: "o", Usage: "save the result in `FILE`, for repool report"},
			cli.FormatFlag(),
		},
		Action: run,
	}
}

func run(ctx context.Context, cmd *cli.Command) error {
	if err := checkFlags(cmd); err != nil {
		return err
	}
	ctx, stop := proc.UntilHangUp(ctx)
	defer stop()
	// Reading a pipe, or parsing a large profile, does not notice Ctrl-C. A
	// benchmark does, and has to be waited for, as it cleans up after itself.
	var result *Result
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = gather(ctx, cmd)
		done <- err
	}()
	interrupted := ctx.Done()
	if cmd.IsSet("bench") {
		interrupted = nil
	}
	var err error
	select {
	case err = <-done:
	case <-interrupted:
		return ctx.Err()
	}
	if err != nil {
		return err
	}

	if file := cmd.String("o"); file != "" {
		err = saved.Write(file, result)
	}
	if cli.Format(cmd) == cli.JSON {
		err = errors.Join(err, cli.WriteJSON(cmd.Writer, result))
	} else {
		err = errors.Join(err, WriteText(cmd.Writer, result))
	}
	if err == nil && result.Verdict == Idle {
		return errors.New("no advice: the profiles show too little work")
	}
	return err
}

func checkFlags(cmd *cli.Command) error {
	switch {
	case cmd.IsSet("for") && cmd.Duration("for") <= 0, cmd.Duration("timeout") <= 0:
		return cli.Usagef("-for and -timeout must be positive times")
	case cmd.Int("top") < 1 || cmd.Int("top") > maxSites:
		return cli.Usagef("-top must be from 1 to %d", maxSites)
	case cmd.IsSet("bench") && cmd.String("bench") == "":
		return cli.Usagef("-bench needs a pattern; . matches every benchmark")
	case !cmd.IsSet("bench") && !cmd.Args().Present():
		return cli.Usagef("name a service's URL, profile files, or benchmarks with -bench")
	}
	if info, err := os.Stat(cmd.String("source")); err != nil || !info.IsDir() {
		return cli.Usagef("-source %s is not a folder", cmd.String("source"))
	}
	if file := cmd.String("o"); file != "" {
		return saved.CheckWritable(file)
	}
	return nil
}

// gather gets the profiles that the command line names, and analyzes them.
func gather(ctx context.Context, cmd *cli.Command) (*Result, error) {
	e, args := newEvidence(), cmd.Args().Slice()
	opt := options{sourceDir: cmd.String("source"), top: cmd.Int("top")}
	for path := range strings.FieldsFuncSeq(strings.Join(cmd.StringSlice("own"), ","), func(r rune) bool { return r == ',' }) {
		opt.own = append(opt.own, strings.TrimRight(strings.TrimSpace(path), "/."))
	}
	var input string
	var err error
	switch {
	case cmd.IsSet("bench"):
		input, err = fromBenchmarks(ctx, cmd, e, &opt)
	case !slices.ContainsFunc(args, isAddress):
		input, err = fromFiles(cmd, e)
	default:
		input, err = fromServices(ctx, cmd, e)
	}
	if err != nil {
		return nil, err
	}
	r := analyze(e, opt)
	r.Header, r.Input = saved.NewHeader("advise"), input
	return r, nil
}

// isAddress reports whether an argument is a URL or host:port, and not a file.
func isAddress(arg string) bool {
	if _, err := os.Stat(arg); err == nil {
		return false
	}
	hostPort, _, _ := strings.Cut(arg, "/")
	_, port, _ := net.SplitHostPort(hostPort) // on an error, port is no number
	_, err := strconv.Atoi(port)
	// A file that is not found is named in an error, which a password must not be.
	return err == nil || strings.Contains(arg, "://") || strings.Contains(arg, "?") && strings.Contains(arg, "=") || strings.Contains(arg, ":") && strings.Contains(arg, "@")
}

func fromFiles(cmd *cli.Command, e *evidence) (input string, err error) {
	names := cmd.Args().Slice()
	if cmd.IsSet("for") {
		fmt.Fprintln(cmd.ErrWriter, "-for has no effect on profile files")
	}
	for _, name := range names {
		if err := e.addFile(name); err != nil {
			return "", err
		}
	}
	return abridge(names), nil
}

func (e *evidence) addFile(name string) error {
	p, err := readFile(name)
	if err == nil {
		err = e.add(p)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func abridge(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

func fromServices(ctx context.Context, cmd *cli.Command, e *evidence) (input string, err error) {
	var services []*service.Service
	var names []string
	header, err := service.ReadHeader(ctx, cmd.StringSlice("H"), cmd.Root().Reader)
	if err != nil {
		return "", cli.Usagef("-H: %w", err)
	}
	for i, arg := range cmd.Args().Slice() {
		if !isAddress(arg) {
			return "", cli.Usagef("%s is not a URL; name either services or files", arg)
		}
		s, err := service.New(arg, service.Options{Header: header, TLS: &tls.Config{InsecureSkipVerify: cmd.Bool("k")}})
		if err != nil {
			return "", cli.Usagef("address %d: %w", i+1, err)
		}
		defer s.Close()
		if !slices.ContainsFunc(services, s.Is) {
			services, names = append(services, s), append(names, s.String())
		}
	}
	// net/http/pprof records for whole seconds.
	seconds := int((timeOr(cmd, defaultLiveTime)-1)/time.Second + 1)
	input = fmt.Sprintf("%s for %d s", abridge(names), seconds)
	line := progress.New(cmd.ErrWriter)
	line.Printf("Profiling %s", input)
	end := time.Now().Add(time.Duration(seconds) * time.Second)
	defer line.Follow(func() string {
		if left := time.Until(end).Round(time.Second); left > 0 {
			return fmt.Sprintf("%v left", left)
		}
		return "waiting for the profiles"
	})()

	observations := make([]*observation, len(services))
	group, ctx := errgroup.WithContext(ctx)
	for i, s := range services {
		group.Go(func() (err error) {
			observations[i], err = observe(ctx, s, seconds)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return "", err
	}
	for i, s := range services {
		if err := e.addObservation(s, observations[i]); err != nil {
			return "", err
		}
	}
	return input, nil
}

func fromBenchmarks(ctx context.Context, cmd *cli.Command, e *evidence, opt *options) (input string, err error) {
	b := benchmarkRun{
		pattern: cmd.String("bench"), tags: cmd.String("tags"), packages: cmd.Args().Slice(),
		each: timeOr(cmd, defaultBenchTime), timeout: cmd.Duration("timeout"), progress: progress.New(cmd.ErrWriter),
	}
	if len(b.packages) == 0 {
		b.packages = []string{"."}
	}
	opt.benchmarked, err = b.profile(ctx, e)
	return fmt.Sprintf("benchmarks matching %s in %s", b.pattern, abridge(b.packages)), err
}

func timeOr(cmd *cli.Command, otherwise time.Duration) time.Duration {
	if cmd.IsSet("for") {
		return cmd.Duration("for")
	}
	return otherwise
}
