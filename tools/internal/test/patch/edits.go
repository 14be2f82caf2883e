package patch

import (
	"embed"
	"regexp"
)

// The Go releases whose sources the edits were checked against.
const (
	oldest = "go1.25"
	newest = "go1.27"
)

//go:embed hooks/*.go watch/*.go
var sources embed.FS

// A change is what one package of the standard library gets.
type change struct {
	add   string // a pattern for files in sources
	edits []edit
}

// An edit replaces each match in a file, which must have one. It adds no lines,
// so that stacks stay right.
type edit struct {
	file    string // the name without ".go"
	pattern string
	with    string
}

var changes = map[string]change{
	"runtime": {"hooks/runtime.go", []edit{
		{"race", `func race((read|write)(range|pc)?\(.*\)\r?\n)`, "func tsan${1}"},
		{"race", `func race_ReadRange\(.*{`, "$0 if !poolwatchCheck(uintptr(addr), uintptr(len), false) { return };"},
		{"race", `func race_WriteRange\(.*{`, "$0 if !poolwatchCheck(uintptr(addr), uintptr(len), true) { return };"},
		{"race", `func racereadrangepc\(.*{`, "$0 if !poolwatchCheck(uintptr(addr), sz, false) { return };"},
		{"race", `func racewriterangepc\(.*{`, "$0 if !poolwatchCheck(uintptr(addr), sz, true) { return };"},
		{"race", `func racemapshadow\(.*{`, "$0 poolwatchGrow(uintptr(addr), size);"},
		{"race", `func racemalloc\(.*{`, "$0 poolwatchMalloc(uintptr(p), sz);"},
		// The compiler reports no reads of strings, so see them where they are passed on.
		{"iface", `func convTstring\(val string\).*{`, "$0 poolwatchString(val);"},
		{"string", `func stringtoslicebyte\(.*, s string\).*{`, "$0 poolwatchString(s);"},
		{"string", `func concatstrings\(.*, a \[\]string\).*{`, "$0 for _, s := range a { poolwatchString(s) };"},
		{"runtime2", `\tvalgrindStackID uintptr`, "$0; poolwatch poolwatchG"}, // last, as some programs know the offsets
		{"proc", `newg.racectx = racegostart\(callerpc\)`, "$0; newg.poolwatch = poolwatchG{test: callergp.poolwatch.test}"},
	}},
	"sync": {"hooks/sync.go", []edit{
		{"pool", `\tNew func\(\) any`, "$0; watch unsafe.Pointer"},
		{"pool", `func \(p \*Pool\) (Get|Put)\(`, "func (p *Pool) plain${1}("},
		// With -race, Put drops one value in four. A test that is run again, to see
		// whether it needs reuse, must not depend on luck.
		{"pool", `runtime_randn\(4\) == 0`, "false"},
	}},
	"testing": {"watch/*.go", []edit{
		{"testing", `func \(m \*M\) Run\(.*{`, "$0 watchPackage(m.deps.ImportPath());"},
		{"testing", `func \(m \*M\) after\(.*{`, "$0 watchEnd();"},
		{"testing", `func tRunner\(.*{`, "$0 watchTest(t.name);"},
		{"fuzz", `func fRunner\(.*{`, "$0 watchTest(f.name);"},
		{"benchmark", `func \(b \*B\) runN\(.*{`, "$0 watchTest(b.name);"},
		{"run_example", `func runExample\(.*{`, "$0 watchTest(eg.Name);"},
	}},
}

// The runtime's assembly has the functions that hooks/runtime.go replaces. They
// stay, under the names that the first edit declares.
var (
	assemblyFile = regexp.MustCompile(`^race_\w+\.s$`)
	assemblyEdit = edit{pattern: `·race((read|write)(range|pc)?[<(])`, with: "·tsan${1}"}
)
