package watch

import (
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
)

// A watchLog is the file of one process, for the command to read. Each line is
// a list of quoted strings:
//
//	start
//	package IMPORTPATH
//	test NAME
//	pool NAME TYPE PLACE GETS PUTS
//	read|write|put|race TEST POOL TYPE FIELDS USE PUT GET ADDRESS SIZE RETAKEN
//
// PLACE, USE, PUT and GET are stacks: a line of function, file and line number
// for each frame, parted by tabs. FIELDS is from an ownership. A race has no USE:
// that is in the detector's report on one of the SIZE bytes at ADDRESS. RETAKEN
// says that a Get followed the Put, and might have returned the value.
type watchLog struct {
	ready    bool     // package os is initialized
	waiting  []func() // until then
	lastTest uint32
}

// An incident is a misuse of marked memory.
type incident struct {
	kind   string
	mark   uint32
	stack  callStack
	probed extent // the addresses in a race
}

func init() {
	if openBooks() == nil {
		return
	}
	defer closeBooks()
	books.log.ready = true
	logLine("start")
	for _, write := range books.log.waiting {
		write()
	}
}

// Package patch adds the calls of these.
var _, _, _ = watchPackage, watchTest, watchEnd

// watchPackage is called before the tests of a package.
func watchPackage(path string) {
	if openBooks() != nil {
		defer closeBooks()
		logLine("package", path)
	}
}

// watchTest is called on the goroutine of each test, benchmark and example.
func watchTest(name string) {
	g := openBooks()
	if g == nil {
		return
	}
	defer closeBooks()
	if g.test = books.tests.number(name); g.test != books.log.lastTest && name != "" && !strings.Contains(name, "/") {
		books.log.lastTest = g.test
		logTallies() // in case this test ends the process
		logLine("test", name)
	}
}

// watchEnd is called after the tests of a package.
func watchEnd() {
	if openBooks() != nil {
		defer closeBooks()
		logTallies()
	}
}

func logTallies() {
	for _, t := range books.tallies {
		if t.gets+t.puts == 0 {
			continue
		}
		place := t.first
		if t.create != 0 {
			place = callStack{t.create + 1} // as if a return address
		}
		logLine("pool", t.name, t.typeName(), place.String(), strconv.Itoa(t.gets), strconv.Itoa(t.puts))
		t.gets, t.puts = 0, 0
	}
}

func (t *tally) typeName() string {
	if t.holds == nil {
		return ""
	}
	return t.holds.String()
}

// logIncident logs an incident once. A goroutine that no test started is taken
// to work for the latest.
func logIncident(in incident, test uint32) {
	if books.logged[in] {
		return
	}
	books.logged[in] = true
	if test == 0 {
		test = books.log.lastTest
	}
	write := func() {
		m := books.marks.value(in.mark)
		put, fields := books.puts.value(m.put), ""
		if m.owner != nil {
			fields = m.owner.fields
		}
		logLine(in.kind, *books.tests.value(test), put.pool.name, put.pool.typeName(), fields,
			in.stack.String(), put.stack.String(), books.gets.value(put.get).stack.String(),
			fmt.Sprint(in.probed.offset), fmt.Sprint(in.probed.size), fmt.Sprint(put.pool.taken != books.takenAtPut[m.put]))
	}
	if books.log.ready {
		write()
	} else {
		books.log.waiting = append(books.log.waiting, write)
	}
}

func (s callStack) String() string {
	n := 0
	for n < len(s) && s[n] != 0 {
		n++
	}
	var b strings.Builder
	// The extra address makes CallersFrames expand what is inlined in the last.
	frames := runtime.CallersFrames(append(s[:n:n], 0))
	for more := n > 0; more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.File != "" {
			fmt.Fprintf(&b, "%s\t%s\t%d\n", f.Function, f.File, f.Line)
		}
	}
	return b.String()
}

// logLine opens the file each time, for the sake of tests that count open files.
func logLine(fields ...string) {
	var line []byte
	for _, f := range fields {
		line = strconv.AppendQuote(line, f)
	}
	f, err := os.OpenFile(books.folder+"/"+strconv.Itoa(os.Getpid()), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = f.Write(append(line, '\n'))
		_ = f.Close() // the write is not buffered
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "repool test: cannot write the log:", err)
	}
}
