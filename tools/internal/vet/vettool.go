package vet

import (
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/repool/repool/tools/poolcheck"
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
func RunAsTool() { unitchecker.Main(poolcheck.Analyzer) }
