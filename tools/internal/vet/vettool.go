package vet

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/repool/repool/tools/internal/cli"
	"github.com/repool/repool/tools/internal/vet/analyzer"
	"github.com/repool/repool/tools/internal/vet/driver"
)

// IsToolCall reports whether the arguments of this process, without its name,
// come from go vet -vettool.
func IsToolCall(args []string) bool {
	if len(args) == 0 {
		return false
	}
	if len(args) == 1 && (args[0] == "-V=full" || args[0] == "-flags") {
		return true
	}
	return strings.HasSuffix(args[len(args)-1], ".cfg") && (len(args) == 1 || strings.HasPrefix(args[0], "-"))
}

// RunAsTool answers go vet, and exits.
func RunAsTool() {
	if err := checkRelease(os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, "repool:", err)
		os.Exit(cli.ExitFailure)
	}
	unitchecker.Main(analyzer.New(context.Background()))
}

// checkRelease explains a package that is too new for this program, which
// unitchecker would fail on without a word.
func checkRelease(configFile string) error {
	var config unitchecker.Config
	text, _ := os.ReadFile(configFile) // unitchecker reports a bad file
	if json.Unmarshal(text, &config) == nil && driver.TooNew(config.GoVersion) {
		return fmt.Errorf("this program was built with %s; install it again with %s", runtime.Version(), config.GoVersion)
	}
	return nil
}
