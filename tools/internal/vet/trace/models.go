package trace

import (
	"slices"
	"strings"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// The fields that stand for what the standard library's types keep inside.
var (
	heldField  = &sketch.Field{Name: "(held)"}  // what a reader or writer is built on
	stateField = &sketch.Field{Name: "(state)"} // what Reset clears
	cellField  = &sketch.Field{Name: "(value)"} // the content of an atomic value or a lease
)

// model runs a call of the standard library whose whole effect is known, and
// returns its result. For any other call it returns nil.
func (t *tracer) model(s *state, c *call) *value {
	if !c.Std || c.Virtual {
		return nil
	}
	switch {
	case c.is("bytes", "Buffer"):
		return t.results(c, t.bufferCall(s, c))
	case c.Pkg == "sync/atomic":
		return t.results(c, t.atomicCall(s, c))
	case c.is("sync", "Map"), c.is("container/list", "List"), c.Pkg == "container/heap" && c.Name == "Push":
		return t.results(c, t.containerCall(s, c))
	case c.is("sync", "Mutex"), c.is("sync", "RWMutex"):
		t.use(s, c.args[0], c.at)
		if c.Name == "Lock" && s.sharedChannel(c.args[0]) {
			s.shares = nil // it can tell the other goroutine to stop
		}
		return t.results(c, nil)
	case c.is("net/http", "Header"), c.is("net/url", "Values"), c.is("net/textproto", "MIMEHeader"), c.Pkg == "maps":
		return t.mapCall(s, c)
	case c.is("bufio", "Scanner") && c.Name == "Buffer" && c.args[0].ref != nil:
		t.use(s, c.args[1], c.at)
		t.store(s, t.member(c.args[0].ref, cellField), c.args[1])
		return unknown
	case c.is("bufio", "Scanner") && c.args[0].ref != nil && s.written(t.member(c.args[0].ref, cellField)) != nil:
		buffer := t.load(s, t.member(c.args[0].ref, cellField))
		if t.use(s, buffer, c.at); c.Name == "Bytes" {
			return t.viewOf(buffer, sketch.SliceOf, c.at)
		}
		return t.results(c, nil)
	case c.Pkg == "runtime" && c.Name == "KeepAlive":
		return unknown
	case c.Pkg == "errors" && (c.Name == "Is" || c.Name == "As") && c.args[0].isZero():
		return zero
	case c.Pkg == "bytes" && c.Name == "NewBuffer":
		t.use(s, c.args[0], c.at)
		v := t.newSlice(s, c.at, nil, nil, zero)
		t.store(s, t.member(v.ref, bytesField), c.args[0].but(func(v *value) { v.stored = c.at }))
		return v.marked(nonNil | c.args[0].marks&bulky)
	case c.Name == "Clone" && (c.Pkg == "bytes" || c.Pkg == "strings" || c.Pkg == "slices"):
		x := c.args[0]
		t.read(s, x, c.at)
		t.expose(s, x, c.at)
		content := zero
		if x.ref != nil && !x.isWatched() {
			content = t.load(s, x.ref) // the copy is shallow
		}
		return t.newSlice(s, c.at, t.size(x, "len"), nil, content.marked(filled))
	case c.Pkg == "slices" && c.Name == "Grow":
		x := c.args[0]
		if x.ref != nil && s.unbounded(c.args[1]) {
			s.unmeasure(x.ref)
			x = x.marked(grown)
		}
		if x.ref == nil {
			return t.fresh(c.at, 0)
		}
		s.note(tested, x.ref, c.at)
		return x.but(func(v *value) { v.capacity = t.fresh(c.at, 1) })
	}
	return nil
}

func (t *tracer) atomicCall(s *state, c *call) *value {
	p := c.args[0]
	if p.ref == nil {
		return nil
	}
	if c.Recv != "" {
		p = &value{ref: t.member(p.ref, cellField)}
	}
	last := c.args[len(c.args)-1]
	switch {
	case c.named("Load"):
		return t.fetch(s, p, c.result(), c.at)
	case c.named("Store"):
		t.assign(s, p, last, c.at)
		return nil
	case c.named("Swap", "CompareAndSwap") && last.isWatched():
		t.assign(s, p, last.marked(lent), c.at) // a slot that passes values from hand to hand
	default:
		t.use(s, p, c.at)
		t.store(s, p.ref, t.changed(p.ref, c.at).marked(counter))
	}
	return t.fresh(c.at, 0).marked(counter)
}

// containerCall runs a method of sync.Map or list.List, or heap.Push.
func (t *tracer) containerCall(s *state, c *call) *value {
	switch recv := c.args[0]; {
	case recv.ref == nil:
	case c.named("Store", "LoadOrStore", "Swap", "Push", "Insert"):
		for i, arg := range c.args[1:] {
			t.assign(s, &value{ref: t.child(recv.ref, key{link: element, n: int64(i), at: c.at})}, arg, c.at)
		}
	case strings.Contains(c.Name, "Delete") || c.named("Remove", "Clear", "Init"):
		t.use(s, recv, c.at)
		t.store(s, recv.ref, t.changed(recv.ref, c.at))
	default:
		t.use(s, recv, c.at)
		for _, arg := range c.args[1:] {
			t.forget(s, arg, c.at, 0)
		}
	}
	return nil
}

// guess returns the first result of an opaque call if its name tells what that
// refers to, and nil otherwise.
func (t *tracer) guess(s *state, c *call) *value {
	switch {
	case c.Pkg == "time" && c.result() == sketch.Chan, c.Name == "Done" && c.result() == sketch.Chan:
		return t.fresh(c.at, 0).marked(timer)
	case c.Pkg == "fmt" && c.Name == "Errorf":
		return t.wrapErrors(s, c)
	case c.result() == sketch.String && (c.Pkg == "time" || c.Pkg == "strconv" && c.named("Itoa", "Format")):
		return t.fresh(c.at, 0).but(func(v *value) { v.length = t.fresh(c.at, 1) }) // a short one
	case c.Name == "Do" || c.Name == "RoundTrip" || c.Pkg == "net/http" && c.Name == "Post":
		t.sendRequest(s, c)
		return nil
	case c.Pkg == "math/big" && c.Recv != "" && c.Result != nil && c.Result.Name == "*math/big."+c.Recv:
		return c.args[0]
	case c.Std && holds(c):
		return t.holder(s, c)
	}
	first := slices.IndexFunc(c.Args, func(a sketch.Arg) bool { return a.Kind == sketch.SliceOf || a.Kind == sketch.String })
	if c.result() == sketch.SliceOf && first >= 0 && c.Args[first].Kind == sketch.SliceOf {
		x := c.args[first]
		switch {
		case c.named("Append", "MarshalAppend") || c.Name == "Sum" && c.Virtual && c.Std:
			return t.grow(s, x, t.bulkyArgs(s, c, first), c.at)
		case c.Args[first].Dest && x.ref != nil:
			return t.viewOf(x, sketch.SliceOf, c.at)
		}
	}
	if c.Std && !c.Virtual && first >= 0 && returnsView(c) {
		return t.viewOf(c.args[first], c.result(), c.at)
	}
	if (c.Std || c.Virtual) && c.Recv != "" && c.result() == sketch.SliceOf && c.named("Bytes", "Peek", "ReadSlice", "ReadLine", "AvailableBuffer") {
		if c.Virtual || c.Pkg == "bufio" {
			return t.viewOf(c.args[0], sketch.SliceOf, c.at)
		}
	}
	return nil
}

// wrapErrors returns the result of fmt.Errorf, which holds the errors that it wraps.
func (t *tracer) wrapErrors(s *state, c *call) *value {
	v := t.fresh(c.at, 0).marked(nonNil)
	if list := c.args[1].ref; list != nil && strings.Contains(c.args[0].known.text, "%w") {
		wrapped := minus(t.load(s, list).parts, func(p part) bool { return !hasMethodLike(p.typ.Source(), "Error") })
		if len(wrapped) > 0 {
			t.store(s, t.member(v.ref, cellField), &value{parts: wrapped})
		}
	}
	return v
}

// returnsView reports whether a function of the standard library may return
// part of the first slice or string that it is given.
func returnsView(c *call) bool {
	switch c.Pkg {
	case "bytes":
		return c.Recv == "" && c.named("Trim", "Split", "Fields", "Cut", "Lines")
	case "strings":
		return c.Recv == "" && c.named("Trim", "Split", "Fields", "Cut", "Lines", "ToLower", "ToUpper", "Replace")
	case "slices":
		return c.named("Clip", "Compact", "Delete", "Insert", "Replace", "Chunk", "Values", "All", "Backward")
	case "path", "path/filepath":
		return c.named("Base", "Dir", "Ext", "Clean", "Split")
	case "regexp":
		return c.named("Find", "Split") && !strings.HasSuffix(c.Name, "Index")
	case "net/url":
		return c.Recv == "" && c.named("Parse", "QueryUnescape", "PathUnescape")
	case "net":
		return c.named("SplitHostPort", "To4", "To16")
	case "net/textproto":
		return c.named("Trim")
	}
	return false
}

// holds reports whether a function of the standard library returns something
// that is built on its arguments.
func holds(c *call) bool {
	if c.Virtual || !c.result().Refers() {
		return false
	}
	switch c.Pkg {
	case "bytes", "strings":
		return c.Name == "NewReader"
	case "errors":
		return c.Name == "New"
	case "io":
		return c.named("New", "NopCloser", "Multi", "Limit", "Tee")
	case "context":
		return c.Name == "WithValue"
	case "net/http":
		return c.named("NewRequest", "MaxBytesReader", "WithContext")
	}
	return c.Recv == "" && c.named("New") && slices.ContainsFunc(c.Args, func(a sketch.Arg) bool { return a.Reader || a.Writer })
}

// holder returns a new object that holds the arguments of c.
func (t *tracer) holder(s *state, c *call) *value {
	v := t.fresh(c.at, 0).marked(nonNil)
	if c.named("Limit", "MaxBytes") {
		v = v.marked(limited)
	} else if strings.HasPrefix(c.Pkg, "compress/") {
		v = v.marked(bulky)
	}
	v.ref.fixed = c.Pkg == "context"
	t.hold(s, v.ref, c, 0)
	return v
}

// hold makes the object at n hold the arguments of c, starting with first.
func (t *tracer) hold(s *state, n *node, c *call, first int) {
	held := &value{}
	for i, arg := range c.args[first:] {
		as := c.Args[first+i]
		stream := as.Reader || as.Writer
		if !arg.isConst() && (stream || c.Pkg == "context" || len(c.args) == first+1 || c.Name == "WithContext") {
			held = held.with(key{link: field, name: roleOf(as), n: int64(i)}, arg.but(func(v *value) { v.stored = c.at }))
		}
	}
	t.store(s, t.member(n, heldField), held)
}

const (
	asReader = "reader"
	asWriter = "writer"
)

func roleOf(a sketch.Arg) string {
	switch {
	case a.Writer && !a.Reader:
		return asWriter
	case a.Reader && !a.Writer:
		return asReader
	}
	return ""
}

// held returns what the object that v points to is built on.
func (s *state) held(v *value) []part {
	if v.ref == nil {
		return nil
	}
	content := either(s.written(v.ref), unknown)
	return either(content.explicit(key{link: field, name: heldField.Name}), unknown).parts
}

// bulkyArgs reports whether the arguments of c, other than number skip, may be
// of any size.
func (t *tracer) bulkyArgs(s *state, c *call, skip int) bool {
	if c.Name == "CopyN" || c.Pkg == "time" || c.Name == "Sum" {
		return false
	}
	bulky := func(v *value, kind sketch.Kind) bool {
		if v.typ != nil {
			kind = v.typ.Kind
		}
		if kind == sketch.String || kind == sketch.SliceOf {
			return s.unbounded(t.size(v, "len"))
		}
		return !v.isConst() && !v.has(limited) && !kind.Scalar()
	}
	for i, arg := range c.args {
		switch {
		case i == skip, i == 0 && c.Recv != "" && c.Pkg == "encoding/binary":
		case arg.ref != nil && isVarargs(arg.ref):
			if slices.ContainsFunc(t.load(s, arg.ref).parts, func(p part) bool { return bulky(p.value, sketch.Interface) }) {
				return true
			}
		case bulky(arg, c.Args[i].Kind):
			return true
		}
	}
	return false
}

// isSpawner reports whether c runs a function on another goroutine.
func isSpawner(c *call) bool {
	switch c.Name {
	case "Go", "TryGo", "Submit", "Async", "AfterFunc":
		return slices.ContainsFunc(c.args, func(v *value) bool { return v.fn != nil })
	}
	return false
}
