package trace

import (
	"go/types"
	"strings"

	"github.com/repool/repool/tools/internal/vet/sketch"
)

// bytesField is the storage of a bytes.Buffer, which is modelled as a slice.
var bytesField = &sketch.Field{Name: "buf", Kind: sketch.SliceOf, Recycled: true}

// bufferCall runs a method of bytes.Buffer, and returns its first result.
func (t *tracer) bufferCall(s *state, c *call) *value {
	b, at := c.args[0], c.at
	if t.use(s, b, at); b.ref == nil {
		return nil
	}
	cell := t.member(b.ref, bytesField)
	cell.buffer = true
	data := t.fetched(t.load(s, cell), sketch.SliceOf)
	if b.ref.stale() {
		t.accountOf(cell).reused[b.ref.path()] = true
	}
	for i := 1; i < len(c.args); i++ {
		t.checkArg(s, c, i)
		t.change(s, c, i)
	}
	switch c.Name {
	case "Reset":
		t.noteOverwrite(s, cell, zero, at)
		t.resize(s, cell, zero)
	case "Truncate":
		t.noteOverwrite(s, cell, c.args[1], at)
		t.resize(s, cell, c.args[1])
	case "Len":
		return t.measureOf(s, data, "len", sketch.SliceOf, at)
	case "Cap", "Available":
		return t.measureOf(s, data, "cap", sketch.SliceOf, at)
	case "Grow":
		if data.ref != nil && s.unbounded(c.args[1]) {
			s.unmeasure(data.ref)
			t.store(s, cell, data.marked(grown))
		}
	case "Write", "WriteString", "WriteByte", "WriteRune", "ReadFrom":
		t.writeBuffer(s, b, t.bulkyArgs(s, c, 0), at)
	case "AvailableBuffer":
		return data.but(func(v *value) { v.length, v.marks = zero, 0 })
	case "Bytes":
		return data
	case "String":
		t.read(s, data, at)
	case "Next":
		t.drainBuffer(s, b, at)
		return t.viewOf(data, sketch.SliceOf, at)
	case "WriteTo":
		t.pourBuffer(s, b, at)
	default:
		t.drainBuffer(s, b, at)
	}
	return nil
}

// resize sets the length of the slice at cell.
func (t *tracer) resize(s *state, cell *node, length *value) {
	if data := t.load(s, cell); data.ref != nil {
		t.store(s, cell, data.but(func(v *value) { v.length, v.marks = length, v.marks&^appended }))
	}
}

func (t *tracer) writeBuffer(s *state, b *value, open bool, at *site) {
	cell := t.member(b.ref, bytesField)
	cell.buffer = true
	old := t.load(s, cell)
	t.store(s, cell, t.grow(s, old, open, at))
}

// drainBuffer reads from a buffer, which may leave it empty.
func (t *tracer) drainBuffer(s *state, b *value, at *site) {
	cell := t.member(b.ref, bytesField)
	cell.buffer = true
	t.read(s, t.load(s, cell), at)
	t.resize(s, cell, t.changed(cell, at))
}

// pourBuffer writes a buffer to a writer. If that fails, some of it is left.
func (t *tracer) pourBuffer(s *state, b *value, at *site) {
	cell := t.member(b.ref, bytesField)
	cell.buffer = true
	data := t.load(s, cell)
	t.read(s, data, at)
	t.store(s, cell, data.but(func(v *value) { v.unless = t.fresh(at, 1).ref }))
}

// stream applies what an opaque call does to argument i if that is a buffer, a
// reader or a writer, and reports whether it is.
func (t *tracer) stream(s *state, c *call, i int) bool {
	arg, role := c.args[i], roleOf(c.Args[i])
	if arg.ref == nil {
		return false
	}
	receiver := i == 0 && c.Recv != ""
	switch {
	case receiver && c.Name == "Reset":
		t.blur(s, arg.ref, c.at, 0)
		t.store(s, t.member(arg.ref, stateField), zero)
		if c.Std {
			t.hold(s, arg.ref, c, 1)
		}
		return true
	case role != "" && (c.Name == "Reset" || c.Std && holds(c)):
		if !c.Std {
			t.forget(s, arg, c.at, 0)
		}
		return true // it is only being connected
	case receiver && c.Args[0].Resets && (c.Std || c.Virtual && c.Args[0].Writer), receiver && len(s.held(arg)) > 0:
		role = ""
		if c.named("Write", "Encode", "ReadFrom", "Close", "Flush", "Create") {
			role = asWriter
		} else if c.named("Read", "Decode", "Peek", "Scan", "Sum", "String", "Discard") {
			role = asReader
		}
	case receiver && c.Virtual && c.named("Write"):
		role = asWriter
	case role == "":
		return false
	}
	t.flow(s, c, arg, role, c.Args[i].Resets, t.bulkyArgs(s, c, i), 0)
	return true
}

// flow passes data into or out of a stream and all that it is built on.
func (t *tracer) flow(s *state, c *call, v *value, role string, resets, open bool, depth int) {
	if v.ref == nil || role == "" || depth > 4 {
		return
	}
	typ := v.typ
	if loan := v.ref.root.loan; typ == nil && loan != nil && v.ref == v.ref.object() {
		typ = loan.typ
	}
	if typ != nil && typ.Buffer {
		if role == asWriter {
			t.writeBuffer(s, v, open, c.at)
		} else if c.Pkg == "io" && c.Name == "Copy" && depth == 0 {
			t.pourBuffer(s, v, c.at)
		} else {
			t.drainBuffer(s, v, c.at)
		}
		return
	}
	held := s.held(v)
	for _, p := range held {
		t.flow(s, c, p.value, p.key.name, false, open, depth+1)
	}
	if typ != nil && typ.Kind != sketch.Interface && !t.isStandard(typ) {
		t.flowOwn(s, c, v, typ, role)
		return
	}
	if closes := depth == 0 && c.Name == "Close"; closes && len(held) > 0 {
		t.store(s, t.member(v.ref, heldField), zero)
	}
	if !resets && (typ == nil || !typ.Resets) || v.ref.object() == nil {
		return
	}
	cell := t.member(v.ref, stateField)
	if old := t.load(s, cell); old.ref != nil && old.ref.stale() && c.Name != "Close" && c.Name != "Flush" {
		t.book(s, &taint{cell: cell, path: cell.path()}, extends, c.at)
	}
	switch {
	case c.Name == "Flush" && c.Pkg == "bufio":
		t.store(s, cell, zero)
	case role == asWriter && c.Name != "Close" || c.named("Read", "Copy", "Decode"):
		t.store(s, cell, t.fresh(c.at, -1))
	}
}

// flowOwn passes data into or out of a stream that has methods of its own.
func (t *tracer) flowOwn(s *state, c *call, v *value, typ *sketch.Type, role string) {
	if c.Virtual || c.Dynamic {
		t.exposeHandout(s, v, c.at)
		t.forget(s, v, c.at, handedOut)
		return
	}
	if write := t.pkg.Method(typ, "", "Write"); write != nil && role == asWriter && c.Std && v.isWatched() {
		data := t.fresh(c.at, -2)
		if !t.bulkyArgs(s, c, 0) {
			data = data.but(func(v *value) { v.length = one })
		}
		if outcomes, ok := t.inline(s, c.at, write, []*value{v, data}); ok && len(outcomes) == 1 {
			*s = *outcomes[0].state
			return
		}
	}
	t.forget(s, v, c.at, 0)
}

func (t *tracer) isStandard(typ *sketch.Type) bool {
	name := strings.TrimPrefix(typ.Name, "*")
	dot := strings.LastIndex(name, ".")
	return dot > 0 && sketch.Standard(name[:dot]) && sketch.Modelled(name[:dot]) && name[:dot] != t.pkg.Path()
}

// afterReset trusts the Reset method of another package's type to have done
// whatever that type needs.
func (t *tracer) afterReset(s *state, c *call, fn *sketch.Func) {
	if c.Recv == "" || !c.named("Reset") || c.args[0].ref == nil || c.args[0].ref.object() == nil {
		return
	}
	n := c.args[0].ref
	content := t.load(s, n).with(key{link: field, name: stateField.Name}, zero)
	if loan := n.root.loan; fn.Pkg != t.pkg.Path() && (loan == nil || loan.pool.Pkg != fn.Pkg) && !content.known.zero {
		content.ref = t.changed(n, c.at).ref
	}
	t.store(s, n, content)
}

// codec applies what an opaque call does to argument i if it encodes that or
// decodes into it, and reports whether it does.
func (t *tracer) codec(s *state, c *call, i int) bool {
	v := c.args[i]
	if v.typ == nil || i != len(c.args)-1 || c.Args[i].Kind != sketch.Interface {
		return false
	}
	merges := false // it leaves alone what the input does not mention
	for _, format := range []string{"json", "xml", "gob", "yaml", "toml", "msgpack", "cbor", "mapstructure", "sonic", "schema"} {
		merges = merges || strings.Contains(c.Pkg, format) && !strings.Contains(c.Pkg, "proto")
	}
	switch {
	case merges && c.named("Unmarshal", "Decode") && v.typ.Kind == sketch.Pointer && v.ref != nil && t.matters(s, v) && v.typ.Source() != nil:
		if hasMethodLike(v.typ.Source(), "Unmarshal") {
			return false
		}
		t.decode(s, v.ref, v.typ.Source().Underlying().(*types.Pointer).Elem(), c.at, 0)
	case merges && c.named("Marshal", "Encode"), c.Std && c.named("Execute"):
		if !hasMethodLike(v.typ.Source(), "Marshal") {
			t.exposeWhole(s, v, v.typ.Source(), c.at)
		}
	default:
		return false
	}
	return true
}

func hasMethodLike(typ types.Type, prefix string) bool {
	if typ == nil {
		return false
	}
	for m := range types.NewMethodSet(typ).Methods() {
		if strings.HasPrefix(m.Obj().Name(), prefix) {
			return true
		}
	}
	return false
}

// decode merges input into the variable of some type at n.
func (t *tracer) decode(s *state, n *node, typ types.Type, at *site, depth int) {
	old := t.load(s, n)
	decoded := t.newRoot(returned, at, key{by: n}).symbol()
	switch u := typ.Underlying().(type) {
	case *types.Pointer:
		if depth == 0 && old.isWatched() { // the address of a pointer stands for the pointer
			if hasMethodLike(typ, "Unmarshal") {
				t.forget(s, old, at, 0)
			} else {
				t.decode(s, old.ref, u.Elem(), at, depth)
			}
			return
		}
	case *types.Struct:
		if !hasMethodLike(types.NewPointer(typ), "Unmarshal") && depth < 3 {
			for i := range u.NumFields() {
				if f := u.Field(i); isCoded(f, u.Tag(i)) {
					t.decode(s, t.member(n, t.pkg.Field(f)), f.Type(), at, depth+1)
				}
			}
			return
		}
	case *types.Map:
		if taint := t.entriesTaint(s, old); taint != nil && s.noted(tested, old.ref) == nil {
			t.book(s, taint, decodes, at)
		}
		if old.ref != nil {
			t.store(s, t.child(old.ref, key{link: element, at: at}), decoded.marked(filled))
			return
		}
	case *types.Slice:
		if old.ref == nil {
			break
		}
		if depth > 0 {
			t.exposeLength(s, old, decodes, at)
		}
		// A slice is decoded over its old elements, even beyond its length.
		if sketch.KindOf(u.Elem()) == sketch.Struct || sketch.Pins(u.Elem()) && !types.IsInterface(u.Elem()) {
			if isUntouched(t.load(s, old.ref), old.ref) {
				t.book(s, &taint{cell: old.ref, path: old.ref.path() + "[]"}, decodes, at)
			}
		}
		t.store(s, old.ref, t.changed(old.ref, at).marked(filled))
		t.store(s, n, &value{ref: old.ref, length: decoded, marks: appended})
		return
	}
	if old.ref != nil && old.ref.parent == n && n.stale() {
		t.book(s, &taint{cell: n, path: n.path()}, decodes, at)
	}
	t.store(s, n, decoded)
}

// isCoded reports whether encoders see a field.
func isCoded(f *types.Var, tag string) bool {
	return (f.Exported() || f.Embedded()) && !strings.Contains(tag, `:"-"`)
}
