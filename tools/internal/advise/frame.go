package advise

import (
	"slices"
	"strings"
)

// A place is one line of one function.
type place struct {
	name string // of the function, without type arguments: its instances share their lines
	file string
	line int64
}

// A frame is a place in a call stack. There is one for each place, so frames
// compare by pointer. What analysis asks of a frame is worked out once here,
// as a large profile has tens of millions of references to few frames.
type frame struct {
	place
	id         uint64
	pkg        string
	std        bool
	own        bool // the user's code; set by markOwn
	dependency bool // a third party's; likewise
	writes     bool // to a buffer or a writer of its caller's
	cost       cost
	pattern    pattern
	role       role
}

// A role marks the frames that attribution looks for.
type role uint8

const (
	plain      role = iota
	profiler        // what runs below it is the cost of being watched
	poolGet         // calls New on a miss
	httpClient      // its caller may make the transport dial
	starter         // starts a goroutine for its caller
	resolver        // looks names up, through sockets that are not the user's to keep
	server          // accepts connections, which is not the doing of the line that started it
)

const repoolPath = "github.com/repool/repool"

func newFrame(p place, id uint64) *frame {
	f := &frame{place: p, id: id}
	f.pkg = packageOf(f.name)
	top, _, _ := strings.Cut(f.pkg, "/")
	f.std = f.pkg == "" || slices.Contains(standardRoots, top)
	f.cost, f.pattern, f.writes = costOf(f.name), patternOf(f), f.std && writesToCaller(f)
	switch {
	case f.pkg == "runtime/pprof" && f.name != "runtime/pprof.Do", f.pkg == "net/http/pprof":
		f.role = profiler
	case f.name == "sync.(*Pool).Get", f.pkg == repoolPath && strings.HasSuffix(f.name, ").Get"):
		f.role = poolGet
	case f.name == "net/http.(*Client).do", f.name == "net/http.(*Transport).roundTrip":
		f.role = httpClient
	case strings.HasPrefix(f.name, "net.(*Resolver)."):
		f.role = resolver
	case f.name == "sync.(*WaitGroup).Go", f.name == "golang.org/x/sync/errgroup.(*Group).Go":
		f.role = starter
	case f.name == "net/http.(*Server).Serve", f.name == "google.golang.org/grpc.(*Server).Serve":
		f.role = server
	}
	return f
}

// standardRoots are the top folders of the standard library. A path without a
// dot is not proof of it: modules may be called "server".
var standardRoots = strings.Fields(`archive bufio bytes cmp compress container context crypto
	database debug embed encoding errors expvar flag fmt go hash html image index internal io iter
	log maps math mime net os path plugin reflect regexp runtime simd slices sort strconv strings
	structs sync syscall testing text time unicode unique unsafe uuid vendor weak`)

func withoutTypeArguments(function string) string {
	first, last := strings.IndexByte(function, '['), strings.LastIndexByte(function, ']')
	if first < 0 || last < first {
		return function
	}
	return function[:first] + function[last+1:]
}

// packageOf returns the import path in a function's name, or "" for the
// runtime's assembly, the compiler's helpers and C.
func packageOf(name string) string {
	slash := strings.LastIndexByte(name, '/') + 1
	dot := strings.IndexByte(name[slash:], '.')
	if dot < 0 || strings.HasPrefix(name, "type:") {
		return ""
	}
	return strings.ReplaceAll(name[:slash+dot], "%2e", ".")
}

// short returns the function's name without the folders of its package.
func (f *frame) short() string { return f.name[strings.LastIndexByte(f.name, '/')+1:] }

// base returns the last part of the function's name, which a call of it spells.
func (f *frame) base() string { return f.name[strings.LastIndexByte(f.name, '.')+1:] }

// besides reports whether both frames are the user's, or both a dependency's.
func (f *frame) besides(other *frame) bool {
	return f.own == other.own && f.dependency == other.dependency
}

// inRepool reports whether f is in one of repool's libraries.
func (f *frame) inRepool() bool {
	rest, ok := strings.CutPrefix(f.pkg, repoolPath)
	if !ok || strings.HasSuffix(f.file, "_test.go") {
		return false
	}
	return rest == "" || slices.ContainsFunc([]string{"/internal", "/arena", "/iopool", "/workers", "/resource", "/poolstats"},
		func(dir string) bool { return within(rest, dir) })
}

// within reports whether path is dir or below it.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// markOwn decides which frames are the user's: those in the packages below the
// import paths of -own or, without that flag, those that are neither standard
// nor from a dependency.
func markOwn(frames map[place]*frame, opt options) {
	// "go install module@version" builds the main module in the module cache too.
	mainModules := map[string]bool{"": true}
	for _, f := range frames {
		if f.pkg == "main" {
			mainModules[moduleFolder(f.file)] = true
		}
	}
	for _, f := range frames {
		below := func(path string) bool { return within(strings.TrimSuffix(f.pkg, "_test"), path) }
		switch {
		case f.file == "<autogenerated>", f.file == "_testmain.go":
			continue
		case f.pkg == "main":
			f.own = true
		case len(opt.own) > 0:
			f.own = slices.ContainsFunc(opt.own, below)
		case slices.ContainsFunc(opt.benchmarked, below):
			f.own = !f.inRepool()
		default:
			vendored := strings.Contains("/"+f.file, "/vendor/") || strings.HasPrefix(f.file, "external/")
			f.own = !f.std && !f.inRepool() && !vendored && mainModules[moduleFolder(f.file)]
		}
		f.dependency = !f.own && !f.std && !f.inRepool()
	}
}

// moduleFolder returns the start of a file's path up to "module@version", or "".
func moduleFolder(file string) string {
	at := strings.LastIndex(file, "@v")
	if at < 0 || at+2 == len(file) || file[at+2] < '0' || file[at+2] > '9' {
		return ""
	}
	version, _, _ := strings.Cut(file[at:], "/")
	return file[:at] + version
}
