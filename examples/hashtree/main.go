// Hashtree prints the SHA-256 of every regular file under a directory, in the
// order of a sorted walk. It hashes many files at once with [workers.Map], and
// its memory does not grow with their number or size.
//
//	go run ./examples/hashtree [-workers n] [directory]
//
// The output is that of sha256sum. It exits 1 if a file could not be read, and
// 2 if it could not do its job.
package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/repool/repool/workers"
)

// readAhead is how many files may be hashed ahead of the output, so that one
// large file does not idle the other workers.
const readAhead = 1024

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)) }

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	flags := flag.NewFlagSet("hashtree", flag.ContinueOnError)
	flags.SetOutput(stderr)
	most := flags.Int("workers", runtime.GOMAXPROCS(0), "most files hashed at once")
	if flags.Parse(args) != nil {
		return 2
	}
	if flags.NArg() > 1 {
		fmt.Fprintln(stderr, "usage: hashtree [-workers n] [directory]")
		return 2
	}
	pool, err := workers.New(workers.Config{Max: *most})
	if err != nil {
		fmt.Fprintln(stderr, "hashtree: -workers:", err)
		return 2
	}
	defer pool.Close()

	status := 0
	for line, err := range workers.Map(ctx, pool, max(readAhead, *most), walk(flags.Arg(0)), hash) {
		if err != nil {
			fmt.Fprintln(stderr, "hashtree:", err)
			status = 1
		} else if _, err := io.WriteString(stdout, line); err != nil {
			fmt.Fprintln(stderr, "hashtree:", err)
			return 2 // Map cancels the files that are ahead, and waits for them
		}
	}
	return status
}

// A find is a file, or the reason why part of the tree could not be listed.
type find struct {
	path string
	err  error
}

// walk follows no symbolic link but the root.
func walk(root string) iter.Seq[find] {
	root = filepath.Clean(root) + string(filepath.Separator)
	return func(yield func(find) bool) {
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			if (err != nil || d.Type().IsRegular()) && !yield(find{path, err}) {
				return filepath.SkipAll
			}
			return nil
		})
	}
}

// hash returns a file's line of output.
func hash(ctx context.Context, file find) (string, error) {
	if err := cmp.Or(file.err, ctx.Err()); err != nil {
		return "", err
	}
	f, err := os.Open(file.path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	if _, err := io.Copy(h, f); err != nil {
		return "", err
	}
	name, mark := filepath.ToSlash(file.path), ""
	if escaped := escapes.Replace(name); escaped != name {
		name, mark = escaped, `\`
	}
	return fmt.Sprintf("%s%x  %s\n", mark, h.Sum(nil), name), nil
}

// escapes keeps a name on one line, as sha256sum does.
var escapes = strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\r", `\r`)
