package advise

import (
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// traits say where a value came from, as far as one file's syntax shows it. A
// stack does not: it is the same for a pooled buffer that grows as for a new one.
type traits uint8

const (
	fromPool     traits = 1 << iota // the value itself, or a slice of it
	ownBuffer                       // it is, or writes to, a bytes.Buffer that the function made
	pooledBuffer                    // likewise, one from a pool
	pooledCodec                     // likewise, a compressor or a decompressor from a pool
)

// origins holds the traits of the local variables of one declaration, by the place
// where each is declared. The order of statements counts for little.
type origins struct {
	variables map[token.Pos]traits
	helpers   bool // look into the functions of the same file that are called
}

func findOrigins(decl ast.Node, helpers bool) origins {
	o := origins{map[token.Pos]traits{}, helpers}
	give := func(target ast.Expr, t traits) {
		if name, ok := target.(*ast.Ident); ok && name.Obj != nil && decl.Pos() <= name.Obj.Pos() && name.Obj.Pos() < decl.End() {
			o.variables[name.Obj.Pos()] |= t
		}
	}
	for node := range ast.Preorder(decl) {
		switch n := node.(type) {
		case *ast.AssignStmt:
			for i, value := range n.Rhs[:min(len(n.Rhs), len(n.Lhs))] {
				give(n.Lhs[i], o.of(value))
			}
		case *ast.ValueSpec:
			for i, name := range n.Names {
				if i < len(n.Values) {
					give(name, o.of(n.Values[i]))
				} else if isBuffer(n.Type) {
					give(name, ownBuffer)
				}
			}
		}
	}
	return o
}

func isBuffer(typ ast.Expr) bool { return types.ExprString(typ) == "bytes.Buffer" }

func (o origins) of(e ast.Expr) traits {
	switch e := e.(type) {
	case *ast.Ident:
		if e.Obj != nil {
			return o.variables[e.Obj.Pos()]
		}
	case *ast.ParenExpr:
		return o.of(e.X)
	case *ast.StarExpr:
		return o.of(e.X)
	case *ast.SliceExpr:
		return o.of(e.X)
	case *ast.UnaryExpr:
		return o.of(e.X)
	case *ast.CompositeLit:
		if isBuffer(e.Type) {
			return ownBuffer
		}
	case *ast.TypeAssertExpr:
		if o.of(e.X)&fromPool != 0 {
			return fromPool | pooledTypes[types.ExprString(e.Type)]
		}
	case *ast.CallExpr:
		return o.ofCall(e)
	}
	return 0
}

var pooledTypes = map[string]traits{
	"*bytes.Buffer": pooledBuffer,
	"*gzip.Writer":  pooledCodec, "*zlib.Writer": pooledCodec, "*flate.Writer": pooledCodec, "*gzip.Reader": pooledCodec,
}

func (o origins) ofCall(call *ast.CallExpr) (t traits) {
	switch fun := call.Fun.(type) {
	case *ast.Ident:
		if fun.Name == "new" && len(call.Args) == 1 && isBuffer(call.Args[0]) {
			return ownBuffer
		}
		if fun.Obj != nil && o.helpers {
			return returned(fun.Obj.Decl) &^ ownBuffer
		}
	case *ast.SelectorExpr:
		switch name := fun.Sel.Name; {
		case name == "Get" && len(call.Args) == 0:
			return fromPool | pooledBuffer // unless an assertion says otherwise
		case strings.HasPrefix(types.ExprString(fun), "bytes.NewBuffer"):
			return ownBuffer
		case strings.HasPrefix(name, "New"): // a wrapper, such as an encoder
			for _, arg := range call.Args {
				t |= o.of(arg) &^ fromPool
			}
		}
	}
	return t
}

// returned returns the traits of the first result of a short function, such as getBuffer.
func returned(declaration any) (t traits) {
	const short = 2000 // bytes
	fn, ok := declaration.(*ast.FuncDecl)
	if !ok || fn.End()-fn.Pos() > short {
		return 0
	}
	o := findOrigins(fn, false)
	for node := range ast.Preorder(fn) {
		if r, ok := node.(*ast.ReturnStmt); ok && len(r.Results) > 0 {
			t |= o.of(r.Results[0])
		}
	}
	return t
}

// replacesPooled reports whether a statement of the function fn makes a value
// in place of one from a pool: it assigns to the variable that holds that one,
// or returns a new value where the function may also return that one.
func (o origins) replacesPooled(statement, fn ast.Node) bool {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return s.Tok == token.ASSIGN && o.of(s.Lhs[0])&fromPool != 0
	case *ast.ReturnStmt:
		for node := range ast.Preorder(fn) {
			if other, ok := node.(*ast.ReturnStmt); ok && other != s && len(other.Results) > 0 && o.of(other.Results[0])&fromPool != 0 {
				return true
			}
		}
	}
	return false
}
