// Package patch builds tests with a standard library that watches pools. It acts
// as the go command's -toolexec program, and hands the compiler edited copies of
// a few files. Unlike -overlay, that also works on a toolchain in the module cache.
package patch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// toolArg, as the first argument, makes this program run a tool of the build.
	toolArg = "-repool-toolexec"
	// keyFlag is a compiler flag that only gives the changed packages their own
	// place in the build cache. The compiler never sees it.
	keyFlag = "-repool-watch="
)

// NoCheckptr is the compiler flag that turns off the checks of unsafe pointers,
// which come with -race and would end tests that pass without it.
const NoCheckptr = "-d=checkptr=0"

// LogsVariable is the environment variable that turns the watch on in a test
// binary. It names the folder for the logs, whose format package watch gives.
const LogsVariable = "REPOOL_TEST_LOGS"

// Flags returns the flags that make the given release of Go, such as "go1.26.1",
// build tests that can watch pools. They must come after any -gcflags. The main
// function of this program has to call [RunAsTool].
func Flags(release string) ([]string, error) {
	name, _, _ := strings.Cut(release, " ") // experiments may follow
	if lang := version.Lang(name); version.Compare(lang, oldest) < 0 || version.Compare(lang, newest) > 0 {
		return nil, fmt.Errorf("the go command is %s, and this repool knows %s to %s; choose one of those with GOTOOLCHAIN, or update repool", release, oldest, newest)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	quote := `"` // the go command knows no escapes
	if strings.Contains(self, quote) {
		quote = "'"
	}
	flags := []string{"-race", "-toolexec=" + quote + self + quote + " " + toolArg}
	for _, pkg := range slices.Sorted(maps.Keys(changes)) {
		added, err := changes[pkg].added(pkg)
		if err != nil {
			return nil, err
		}
		key := sha256.Sum256(fmt.Append(nil, changes[pkg], assemblyEdit, added))
		flags = append(flags, fmt.Sprintf("-gcflags=%s=%s %s%x", pkg, NoCheckptr, keyFlag, key[:8]))
	}
	return flags, nil
}

// RunAsTool returns at once, unless the go command started this program because
// of [Flags]. Then it runs the tool that its arguments name, and exits.
func RunAsTool() {
	if len(os.Args) < 3 || os.Args[1] != toolArg {
		return
	}
	pkg, _, _ := strings.Cut(os.Getenv("TOOLEXEC_IMPORTPATH"), " ")
	args, err := rewrite(pkg, os.Args[2], os.Args[3:])
	if err == nil {
		tool := exec.Command(os.Args[2], args...)
		tool.Stdin, tool.Stdout, tool.Stderr = os.Stdin, os.Stdout, os.Stderr
		err = tool.Run()
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(max(exit.ExitCode(), 1))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "repool test:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

// rewrite returns the arguments for a tool that is building pkg. It writes the
// new files beside the tool's output.
func rewrite(pkg, tool string, args []string) ([]string, error) {
	tool = strings.TrimSuffix(filepath.Base(tool), ".exe")
	args = slices.DeleteFunc(args, func(arg string) bool { return strings.HasPrefix(arg, keyFlag) })
	c, changed := changes[pkg]
	output := slices.Index(args, "-o") + 1
	if !changed || output == 0 {
		return args, nil
	}
	dir := filepath.Join(filepath.Dir(args[output]), "repool")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	switch tool {
	case "compile":
		return c.compile(pkg, dir, args)
	case "asm":
		for i, arg := range args {
			if pkg == "runtime" && assemblyFile.MatchString(filepath.Base(arg)) {
				var err error
				if args[i], err = assemblyEdit.apply(arg, dir); err != nil {
					return nil, err
				}
			}
		}
	}
	return args, nil
}

func (c change) compile(pkg, dir string, args []string) ([]string, error) {
	for _, e := range c.edits {
		i := slices.IndexFunc(args, func(arg string) bool {
			return filepath.Base(arg) == e.file+".go" || filepath.Base(arg) == e.file+".cover.go"
		})
		if i < 0 {
			return nil, fmt.Errorf("this Go release is not one that repool knows: package %s has no %s.go", pkg, e.file)
		}
		var err error
		if args[i], err = e.apply(args[i], dir); err != nil {
			return nil, err
		}
	}
	added, err := c.added(pkg)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(added)) {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, added[name], 0o600); err != nil {
			return nil, err
		}
		args = append(args, file)
	}
	return args, nil
}

// AddedPrefix begins the name of each added file, as stacks show it.
const AddedPrefix = "repoolwatch_"

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	function      = regexp.MustCompile(`(?m)^func `)
)

// added returns the files that join pkg, by name.
func (c change) added(pkg string) (map[string][]byte, error) {
	names, err := fs.Glob(sources, c.add)
	if err != nil {
		return nil, err
	}
	files := make(map[string][]byte)
	for _, name := range names {
		src, err := sources.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if pkg == "testing" {
			// The watch hides from the race detector, so the calls would only cost time.
			src = function.ReplaceAll(src, []byte("//go:norace\nfunc "))
		}
		files[AddedPrefix+path.Base(name)] = packageClause.ReplaceAll(src, []byte("package "+pkg))
	}
	return files, nil
}

// apply writes an edited copy of a file into dir, and returns its path.
func (e edit) apply(file, dir string) (string, error) {
	src, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	pattern := regexp.MustCompile(e.pattern)
	if !pattern.Match(src) {
		return "", fmt.Errorf("this Go release is not one that repool knows: %s has no %#q", file, e.pattern)
	}
	src = pattern.ReplaceAll(src, []byte(e.with))
	copied := filepath.Join(dir, filepath.Base(file))
	if file != copied && filepath.Ext(file) == ".go" {
		original, err := filepath.Abs(file)
		if err != nil {
			return "", err
		}
		src = fmt.Appendf(nil, "//line %s:1:1\n%s", original, src)
	}
	return copied, os.WriteFile(copied, src, 0o600)
}
