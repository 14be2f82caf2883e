package advise

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/human"
)

// A remedy is the advice for one pattern.
type remedy struct {
	advice  string
	snippet string // a file in snippets, without ".txt"
	why     string // may hold {callee}, {size}, {live} and {get}
}

var remedies = [numPatterns]remedy{
	newObject: {Pool, "pool", "It allocates an object that is soon garbage. Take it from a pool, and put it back once nothing refers to it."},
	makeSlice: {Slice, "slice", "It makes a slice that is soon garbage. Take it from a SlicePool, and put it back once nothing refers to it."},
	growSlice: {Preallocate, "append", "The slice grows step by step, and each step allocates and copies. " +
		"If its final length is known, give it that capacity at the start. A guess can cost more than it saves."},
	growMap: {Preallocate, "map", "The map is made or grows here. Give make its final size, if that is known; " +
		"if it has that already, keep one map and clear it between uses."},
	concat:     {Preallocate, "builder", "Each + copies the whole string. Build it once, in a strings.Builder."},
	makeString: {Leave, "", "It makes strings, which cannot be reused. Only working on bytes, or writing straight to the destination, avoids them."},
	makeChan:   {Leave, "", "It makes channels. A reused channel may deliver a stale value, which is seldom worth the risk."},
	goStatement: {Workers, "workers", "Goroutines are started here again and again, and each grows its stack anew. " +
		"Workers keep their stacks between tasks."},

	growBuffer: {Buffer, "buffer", "A new bytes.Buffer grows from nothing each time, in {callee}. A pooled one keeps its storage."},
	growBuilder: {Preallocate, "builder", "A strings.Builder grows step by step, in {callee}. If the final size is known, call Grow with it first. " +
		"If not, build the string in a buffer from a BufferPool."},
	marshal: {Buffer, "encode", "{callee} copies its result into a new slice. Encode into a pooled buffer."},
	decodeStream: {Buffer, "decode", "Each new json.Decoder grows a buffer of its own. " +
		"Where the input ends after one value, as a body does, and the decoder has no options, read it into a pooled buffer and unmarshal that."},
	decodeInto: {Pool, "decodeinto", "{callee} grows the slices of a new value each time. " +
		"A pooled value keeps their capacity; clear them to that capacity, or old elements show through."},
	compressor: {IOPool, "gzipwriter", "A new compressor is built each time (gzip and zlib do that at the first Write). " +
		"iopool reuses them, for gzip, zlib and flate: replace the call that makes the writer."},
	decompressor: {IOPool, "gzipreader", "A new decompressor is built each time, in {callee}. iopool reuses them, for gzip, zlib and flate."},
	bufioWrapper: {IOPool, "bufio", "{callee} allocates a new buffer each time. iopool has pooled readers and writers."},
	scanner:      {Slice, "scanner", "Each new bufio.Scanner allocates a buffer. Lend it a pooled one."},
	copyBuffer:   {IOPool, "copy", "{callee} allocates a copy buffer each time. iopool.Copy takes it from a pool."},
	readAll: {IOPool, "readall", "{callee} allocates new storage for all that it reads. Read into a pooled buffer, " +
		"with iopool.ReadBuffer or with ReadFrom on a buffer of a BufferPool."},
	proxyBuffer: {IOPool, "proxy", "The reverse proxy allocates a copy buffer for each response. Set its BufferPool."},
	grpcBuffer:  {IOPool, "grpc", "gRPC's own pool keeps making buffers: it rounds sizes far up, and collections empty it. Give it iopool's."},
	compile:     {Preallocate, "once", "{callee} does the same work each time. Do it once, ahead of the requests, and share the result."},
	construct: {Pool, "reset", "{callee} builds a large value each time. If the value has a Reset method, or is overwritten whole, pool it; " +
		"if it is safe for concurrent use, share one."},
	lateValue: {Pool, "reset", "A library's value is made for each use, and allocates its storage anew in {callee}. " +
		"Keep it in a pool, and call its Reset method between uses."},
	library: {Leave, "", "The memory is allocated inside {callee}, where a pool of yours cannot reach it. Call it less, or use a leaner library."},

	poolMiss: {Pool, "missing", "An existing pool keeps missing{get}. Either some path does not Put (or puts back a slice as it was before it grew), " +
		"or Put drops the values for their size, " +
		"or collections empty a sync.Pool between uses, which they do not do to a repool.Pool."},
	dialHTTP: {Connections, "http", "HTTP connections are dialled again and again. Share one client, read and close each response's body, " +
		"and raise MaxIdleConnsPerHost from its default of 2."},
	dialSQL: {Connections, "sql", "Database connections are dialled again and again. Share one sql.DB, " +
		"and raise its idle connections from their default of 2."},
	dialOther: {Connections, "resource", "Connections are dialled again and again. Keep them open in a pool."},

	nodes: {Arena, "arena", "This call makes many small values. If they all end together, make them in an arena, and put that back when the last is done with."},

	inCache:     {Leave, "", "The values are kept, as in a cache, so the function that makes them cannot put them back."},
	decodesMany: {Leave, "", "The json.Decoder grows a buffer of its own. It has options or reads a stream, so json.Unmarshal would not do the same."},
	tiny:        {Leave, "", "The objects are tiny ({size}): pooling one costs about as much as allocating it."},
	smallMap:    {Leave, "", "The maps are small ({size}) and hardly grow, so giving their size saves nothing."},
	livesOn:     {Leave, "", "The data lives on ({live} is still in use), so there is nothing to put back soon."},
	minor:       {Leave, "", "It could be reused, but too little would be won to pay for the change."},
}

func (j judgement) why() string {
	get := ""
	if j.get != nil {
		get = fmt.Sprintf(" (its Get is at %s:%d)", path.Base(j.get.file), j.get.line)
	}
	why := strings.NewReplacer(
		"{callee}", j.callee(), "{size}", human.Bytes(float64(j.size)), "{live}", human.Bytes(j.live), "{get}", get,
	).Replace(remedies[j.pattern].why)
	if others := j.otherLines(); others != "" {
		why += fmt.Sprintf(" The figures include %s, which the same change mends.", others)
	}
	if j.inDependency() {
		why += " The line is in a dependency, so the change needs a fork or a patch upstream."
	}
	if j.next > 0 {
		why += fmt.Sprintf(" It is small now, but %s of the bytes that the changes above leave.", human.Percent(j.next))
	}
	return why
}

// inDependency reports whether the change is to a dependency, and not to its settings.
func (j judgement) inDependency() bool {
	return j.dependency && j.actionable() && j.pattern != grpcBuffer && remedies[j.pattern].advice != Connections
}

// otherLines names the heaviest lines that are counted in, beside the site's own.
func (j judgement) otherLines() string {
	const most = 3
	bytes := j.lines()
	var names []string
	for _, f := range slices.SortedFunc(maps.Keys(bytes), func(x, y *frame) int {
		return cmp.Or(cmp.Compare(bytes[y], bytes[x]), compareFrames(x, y))
	}) {
		name := fmt.Sprintf("%s:%d", path.Base(f.file), f.line)
		if f.file == j.file {
			name = fmt.Sprint("line ", f.line)
		}
		if (f.file != j.file || f.line != j.line) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > most {
		names = append(names[:most-1], fmt.Sprintf("%d more lines", len(names)-most+1))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// Each snippet is a Go file without its package clause. A test compiles them.
//
//go:embed snippets/*.txt
var snippets embed.FS

func snippet(name string) string {
	if name == "" {
		return ""
	}
	text, err := snippets.ReadFile("snippets/" + name + ".txt")
	if err != nil {
		panic(err) // remedies names a file that is not there
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
