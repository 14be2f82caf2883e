package advise

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/progress"
	"github.com/repool/repool/tools/internal/service"
)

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

func newBenchmarkRun(cmd *cli.Command) *benchmarkRun {
	b := &benchmarkRun{
		pattern: cmd.String("bench"), tags: cmd.String("tags"), packages: cmd.Args().Slice(),
		each: timeOr(cmd, defaultBenchTime), timeout: cmd.Duration("timeout"), progress: progress.New(cmd.ErrWriter),
	}
	if len(b.packages) == 0 {
		b.packages = []string{"."}
	}
	return b
}

func timeOr(cmd *cli.Command, otherwise time.Duration) time.Duration {
	if cmd.IsSet("for") {
		return cmd.Duration("for")
	}
	return otherwise
}
