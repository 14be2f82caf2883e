// Demo shows what pooling does for an HTTP service.
//
// The service decodes a JSON order into a request context and answers with a
// gzipped JSON quote. It comes in three variants: plain.go has no pool,
// syncpool.go is the textbook use of sync.Pool, and repool.go is the one to copy.
// At /rules it parses a rule into a tree and evaluates it, in the same three
// variants: rules_plain.go, rules_syncpool.go and rules_repool.go, with an arena.
//
// To load all three in turn and compare them, in under a minute:
//
//	go run ./examples/demo
//
// To keep one running, with /debug/pprof/ and /debug/pools:
//
//	go run ./examples/demo -serve localhost:6060 -variant repool
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

// A variant is one way to write the service.
type variant struct {
	name, title string
	quote, rule http.HandlerFunc
}

var variants = []variant{
	{"plain", "no pool", quotePlain, rulePlain},
	{"syncpool", "sync.Pool", quoteWithSyncPool, ruleWithSyncPool},
	{"repool", "repool", quoteWithRepool, ruleWithRepool},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("demo", flag.ContinueOnError)
	flags.SetOutput(stderr)
	addr := flags.String("serve", "", "serve one variant at this `address` instead of comparing all three")
	name := flags.String("variant", "", "the variant to serve: plain, syncpool or repool (default repool)")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}

	var err error
	switch v, ok := findVariant(*name); {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q; see -help", flags.Arg(0))
	case !ok:
		err = fmt.Errorf("unknown variant %q; use plain, syncpool or repool", *name)
	case *addr != "":
		err = serve(ctx, *addr, v, stdout)
	case *name != "":
		err = errors.New("-variant needs -serve; without both, the demo compares all the variants")
	default:
		if err = compare(ctx, fullPlan, stdout, stderr); ctx.Err() != nil {
			fmt.Fprintln(stderr, "\ndemo: interrupted")
			return 130
		}
	}
	if err != nil {
		fmt.Fprintln(stderr, "demo:", err)
		return 2
	}
	return 0
}

func findVariant(name string) (variant, bool) {
	for _, v := range variants {
		if strings.EqualFold(v.name, name) || name == "" && v.name == "repool" {
			return v, true
		}
	}
	return variant{}, false
}
