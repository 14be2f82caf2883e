package sketch

import (
	"cmp"
	"go/token"
	"go/types"
	"iter"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// layOut orders the blocks of src, and describes their control flow in fn.
func layOut(src *ssa.Function, fn *Func) []*ssa.BasicBlock {
	// Reverse postorder. Visiting the last successor first puts a loop's exit
	// after its body.
	var order []*ssa.BasicBlock
	seen := make([]bool, len(src.Blocks))
	var visit func(*ssa.BasicBlock)
	visit = func(b *ssa.BasicBlock) {
		seen[b.Index] = true
		for _, succ := range slices.Backward(b.Succs) {
			if !seen[succ.Index] {
				visit(succ)
			}
		}
		order = append(order, b)
	}
	visit(src.Blocks[0])
	slices.Reverse(order)
	index := make([]int, len(src.Blocks))
	for i, b := range order {
		index[b.Index] = i
	}

	fn.Blocks = make([]Block, len(order))
	for i, b := range order {
		block := &fn.Blocks[i]
		block.Index, block.Idom, block.LoopEnd = i, -1, -1
		if idom := b.Idom(); idom != nil {
			block.Idom = index[idom.Index]
		}
		for _, succ := range b.Succs {
			block.Succs = append(block.Succs, index[succ.Index])
		}
		for _, pred := range b.Preds {
			block.Preds = append(block.Preds, index[pred.Index])
			if index[pred.Index] >= i {
				block.LoopEnd = max(block.LoopEnd, index[pred.Index])
			}
		}
		block.Gate = len(b.Succs) == 2 && isLoopBody(b.Succs[0])
		if block.LoopEnd >= 0 {
			limit := cmp.Or(limitOf(b), limitOf(order[block.LoopEnd]))
			block.Short, block.Counted = isFew(limit), isSetting(limit)
		}
	}
	for head := range slices.Backward(fn.Blocks) {
		markLoop(fn.Blocks, head)
		_, returns := order[head].Instrs[len(order[head].Instrs)-1].(*ssa.Return)
		fn.Blocks[head].Doomed = !returns && !slices.ContainsFunc(fn.Blocks[head].Succs, func(i int) bool { return !fn.Blocks[i].Doomed })
	}
	return order
}

func isLoopBody(b *ssa.BasicBlock) bool {
	return b.Comment == "for.body" || strings.HasPrefix(b.Comment, "range") && strings.HasSuffix(b.Comment, ".body")
}

// limitOf returns what b ends by testing a loop's counter against, or nil.
func limitOf(b *ssa.BasicBlock) ssa.Value {
	if branch, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If); ok && isLoopBody(b.Succs[0]) {
		if test, ok := branch.Cond.(*ssa.BinOp); ok && (test.Op == token.LSS || test.Op == token.LEQ) {
			return test.Y
		}
	}
	return nil
}

func isFew(limit ssa.Value) bool {
	const few = 16
	c, ok := limit.(*ssa.Const)
	return ok && atomOf(c.Value).IsInt && c.Int64() <= few
}

// isSetting reports whether a number is a constant, is of a small type, or was
// fixed before the call: in a captured variable or in one of the package.
func isSetting(v ssa.Value) bool {
	switch v := v.(type) {
	case nil:
		return false
	case *ssa.Const:
		return true
	case *ssa.Convert:
		return isSetting(v.X)
	case *ssa.UnOp:
		if isA[*ssa.FreeVar](v.X) || isA[*ssa.Global](v.X) {
			return true
		}
	}
	basic, ok := v.Type().Underlying().(*types.Basic)
	return ok && slices.Contains([]types.BasicKind{types.Int8, types.Uint8, types.Int16, types.Uint16}, basic.Kind())
}

// markLoop marks the blocks of the loop that starts at head, if one does, and
// stretches it over the loops inside it, which must be marked already.
func markLoop(blocks []Block, head int) {
	if blocks[head].LoopEnd < 0 {
		return
	}
	for i := head + 1; i <= blocks[head].LoopEnd; i++ {
		blocks[head].LoopEnd = max(blocks[head].LoopEnd, blocks[i].LoopEnd)
	}
	seen := make(map[int]bool)
	for work := slices.Clone(blocks[head].Preds); len(work) > 0; {
		i := work[len(work)-1]
		work = work[:len(work)-1]
		if i >= head && !seen[i] {
			seen[i], blocks[i].InLoop = true, true
			work = append(work, blocks[i].Preds...)
		}
	}
	blocks[head].InLoop = true
}

// findLive fills in Live for the blocks where paths meet.
func findLive(fn *Func) {
	if len(fn.Blocks) == 1 {
		return
	}
	live := make([]big.Int, len(fn.Blocks)) // sets of registers
	for changed := true; changed; {
		changed = false
		for i, b := range slices.Backward(fn.Blocks) {
			set := new(big.Int)
			for _, succ := range b.Succs {
				set.Or(set, liveOnEdge(&fn.Blocks[succ], &live[succ], i))
			}
			for _, in := range slices.Backward(b.Instrs) {
				if in.Op == Phi {
					break
				}
				set.SetBit(set, int(in.Dst), 0)
				for _, r := range in.Args {
					set.SetBit(set, int(max(r, 0)), 1)
				}
			}
			if set.Cmp(&live[i]) != 0 {
				live[i].Set(set)
				changed = true
			}
		}
	}
	for i := range fn.Blocks {
		b := &fn.Blocks[i]
		for r := 1; r < live[i].BitLen() && len(b.Preds) > 1; r++ {
			if live[i].Bit(r) == 1 {
				b.Live = append(b.Live, Reg(r))
			}
		}
	}
}

// liveOnEdge returns the registers that b needs from its predecessor.
func liveOnEdge(b *Block, afterPhis *big.Int, pred int) *big.Int {
	set := new(big.Int).Set(afterPhis)
	phis := b.Phis()
	for _, phi := range phis {
		set.SetBit(set, int(phi.Dst), 0)
	}
	for _, phi := range phis {
		set.SetBit(set, int(max(phi.Args[slices.Index(b.Preds, pred)], 0)), 1)
	}
	return set
}

// Phis returns the phi instructions that b starts with.
func (b *Block) Phis() []Instr {
	return b.Instrs[:slices.IndexFunc(b.Instrs, func(in Instr) bool { return in.Op != Phi })]
}

// Dominates reports whether every path to block b leads through block a.
func (f *Func) Dominates(a, b int) bool {
	for b > a {
		b = f.Blocks[b].Idom
	}
	return a == b
}

// Readers yields the instructions that read the first of a call's several results.
func (f *Func) Readers(call *Instr) iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		first := Reg(0)
		for _, b := range f.Blocks {
			for i, in := range b.Instrs {
				if in.Op == Extract && in.N == 0 && in.Args[0] == call.Dst {
					first = in.Dst
				} else if first != 0 && slices.Contains(in.Args, first) && !yield(&b.Instrs[i]) {
					return
				}
			}
		}
	}
}

// Const returns the constant in a register, or nil.
func (f *Func) Const(r Reg) *Atom {
	if r >= 0 {
		return nil
	}
	return &f.Consts[-r-1]
}
