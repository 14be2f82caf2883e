package advise

import (
	"regexp"
	"slices"
	"strings"
)

// A pattern is a way in which a line allocates. Each has one remedy.
type pattern uint8

const (
	unknown pattern = iota

	// What a line does itself. A heap profile hides the runtime's frames, so
	// these are told apart by the source, the CPU profile or the sizes.
	newObject
	makeSlice
	growSlice
	growMap
	concat
	makeString
	makeChan
	goStatement

	// What it has a library do.
	growBuffer
	growBuilder
	marshal
	decodeStream
	decodeInto
	compressor
	decompressor
	bufioWrapper
	scanner
	copyBuffer
	readAll
	proxyBuffer
	grpcBuffer
	compile
	construct
	lateValue // a library's value that allocates when it is first used
	library

	poolMiss
	dialHTTP
	dialSQL
	dialOther
	nodes

	// Reasons to leave a line alone, whatever it does.
	tiny
	smallMap
	livesOn
	inCache
	decodesMany
	minor

	numPatterns
)

// patternPrefixes lists the starts of the names of functions that show a pattern.
var patternPrefixes = [numPatterns][]string{
	newObject: {"runtime.newobject"},
	makeSlice: {"runtime.makeslice", "runtime.stringtoslice", "bytes.Clone", "bytes.Repeat", "bytes.Join", "slices.Clone", "slices.Concat"},
	growSlice: {"runtime.growslice", "slices.AppendSeq", "slices.Insert", "slices.Grow"},
	growMap:   {"runtime.mapassign", "runtime.makemap", "maps.Insert", "maps.Copy"},
	concat:    {"runtime.concatstring"},
	makeString: {
		"runtime.slicebytetostring", "runtime.slicerunetostring", "bytes.(*Buffer).String", "strings.(*Builder).Grow",
		"strings.Clone", "fmt.Sprint",
	},
	makeChan:     {"runtime.makechan"},
	goStatement:  {"runtime.newproc"},
	growBuffer:   {"bytes.(*Buffer).grow", "bytes.(*Buffer).Grow", "bytes.growSlice", "bytes.makeSlice"},
	growBuilder:  {"strings.(*Builder).Write"},
	marshal:      {"encoding/json.Marshal"},
	decodeStream: {"encoding/json.(*Decoder).refill", "encoding/json/jsontext.(*decoderState).fetch"},
	decodeInto:   {"reflect.Value.Grow", "reflect.Value.grow", "reflect.MakeSlice"},
	compressor: {
		"compress/flate.NewWriter", "compress/flate.(*compressor)", "compress/flate.newDeflateFast",
		"compress/gzip.NewWriter", "compress/zlib.NewWriter",
	},
	decompressor: {"compress/flate.NewReader", "compress/flate.(*decompressor)", "compress/gzip.NewReader", "compress/zlib.NewReader"},
	bufioWrapper: {"bufio.NewReader", "bufio.NewWriter"},
	scanner:      {"bufio.(*Scanner).Scan"},
	copyBuffer:   {"io.copyBuffer"},
	readAll:      {"io.ReadAll", "io/ioutil.ReadAll", "os.ReadFile"},
	proxyBuffer:  {"net/http/httputil.(*ReverseProxy).copyBuffer"},
	compile: {
		"regexp.Compile", "regexp.MustCompile", "regexp.Match", "text/template.(*Template).Parse",
		"html/template.(*Template).Parse", "time.LoadLocation",
	},
}

// grpcPool matches the functions that make the buffers of gRPC's own pools.
var grpcPool = regexp.MustCompile(`^google\.golang\.org/grpc/(internal/)?mem\..*BufferPool`)

func hasPattern(calls []*frame, p pattern) bool {
	return slices.ContainsFunc(calls, func(f *frame) bool { return f.pattern == p })
}

func patternOf(f *frame) pattern {
	if grpcPool.MatchString(f.name) {
		return grpcBuffer
	}
	if !f.std {
		return unknown
	}
	for p, prefixes := range patternPrefixes {
		if hasAnyPrefix(f.name, prefixes...) {
			return pattern(p)
		}
	}
	return unknown
}

func (f *frame) inRuntime() bool {
	return f.pkg == "runtime" || f.pkg == "" || strings.HasPrefix(f.pkg, "internal/runtime/")
}

// classify names the pattern of an allocation whose innermost frame of the
// user's is stack[own]. It returns unknown for one that the line makes itself,
// when the stack does not say how.
func classify(stack []*frame, own int) pattern {
	if p := dialPattern(stack); p != unknown {
		return p
	}
	if hasPattern(stack[:own+1], grpcBuffer) {
		return grpcBuffer
	}
	if missedAt(stack, own) != nil {
		return poolMiss
	}
	callees := stack[:own]
	leaf := slices.IndexFunc(callees, func(f *frame) bool { return !f.inRuntime() })
	if leaf >= 0 {
		return libraryPattern(callees[leaf:])
	}
	for _, f := range slices.Backward(callees) {
		if f.pattern != unknown {
			return f.pattern
		}
	}
	return unknown
}

func dialPattern(stack []*frame) pattern {
	if _, dialling := costOfStack(stack); !dialling {
		return unknown
	}
	for _, f := range stack {
		switch {
		case f.pkg == "database/sql":
			return dialSQL
		case f.pkg == "net/http" && f.cost == costDial:
			return dialHTTP
		}
	}
	return dialOther
}

// missedAt returns the user's call of a pool's Get within which the stack
// allocates, or nil. A library's private pool is not the user's to mend.
func missedAt(stack []*frame, own int) *frame {
	for i, f := range stack {
		if f.role != poolGet {
			continue
		}
		for _, caller := range stack[i+1:] {
			if caller.own || caller.besides(stack[own]) {
				return caller
			}
			if !caller.inRepool() && i < own {
				break
			}
		}
	}
	return nil
}

// libraryPattern names the pattern of library frames, innermost first, that
// the user's line called.
func libraryPattern(calls []*frame) pattern {
	called := calls[len(calls)-1]
	has := func(p pattern) bool { return hasPattern(calls, p) }
	constructs := strings.HasPrefix(called.name, called.pkg+".New")
	onlyStd := !slices.ContainsFunc(calls, func(f *frame) bool { return !f.std })
	switch leaf := calls[0].pattern; {
	case called.role == starter:
		return goStatement
	case called.inRepool():
		return library
	case strings.Contains(called.short(), ".Append") && !strings.Contains(called.name, "(*") && !has(growBuffer):
		return growSlice // by convention, it appends to its caller's slice, unless it may change its receiver
	case !onlyStd:
		// What a dependency allocates is in the user's hands only as a whole.
		if constructs || strings.Contains(called.pkg, "compress") {
			return construct
		}
		return library
	case has(compile):
		return compile
	case (has(compressor) || has(decompressor)) && slices.Contains([]string{"image/png", "archive/zip", "net/http"}, called.pkg):
		return library // these make their own
	case has(compressor):
		return compressor
	case has(decompressor):
		return decompressor
	case has(proxyBuffer):
		return proxyBuffer
	case has(growBuffer) && called.pkg != "net/http" && called.writes && !inJSONBuffer(calls):
		return growBuffer
	case has(growBuffer):
		return library // unless the source shows that the buffer is the user's
	case called.pkg == "net/http" && leaf != copyBuffer:
		return library
	case leaf == growBuilder && !called.writes:
		return makeString // the Builder is the library's, as in strings.Map
	case has(readAll) && (leaf == readAll || calls[0].pkg == "os"):
		return readAll
	case called.pattern == marshal && leaf == makeSlice:
		return marshal
	case has(decodeInto) && strings.HasPrefix(called.pkg, "encoding/"):
		return decodeInto
	case has(makeString) && calls[0].pkg != "reflect":
		return makeString
	case constructs && leaf == unknown:
		return construct
	case leaf == bufioWrapper && called.pkg != "bufio", leaf == growSlice && called.pkg != "slices",
		leaf == makeSlice && called.pattern != makeSlice, leaf == decodeInto, leaf == unknown:
		return library
	default:
		return leaf
	}
}

// writerCalls matches the functions of the standard library that write to a
// buffer or a writer of their caller's.
var writerCalls = regexp.MustCompile(`^(bytes|strings|bufio|io|compress/\w+|archive/\w+)\.\(|` +
	`\.(Fprint|Write|Execute|Copy|Flush|Close|Indent|Compact|EscapeText)\w*$|Encoder\)\.Encode|^image/\w+\.Encode$`)

func writesToCaller(f *frame) bool {
	return writerCalls.MatchString(f.name) && !strings.HasSuffix(f.name, ").Replace")
}

// inJSONBuffer reports whether the bytes.Buffer that grows is the one that
// encoding/json keeps in a pool: only the Encoder's last step writes to the user's.
func inJSONBuffer(calls []*frame) bool {
	i := slices.IndexFunc(calls, func(f *frame) bool { return f.pkg != "bytes" && !f.inRuntime() })
	return i >= 0 && within(calls[i].pkg, "encoding/json") && calls[i].name != "encoding/json.(*Encoder).Encode"
}
