package rewrite

// scanner lends a bufio.Scanner its first buffer, from a SlicePool.
//
//	sc := bufio.NewScanner(r)    =>    sc := bufio.NewScanner(r)
//	                                   scBuf := linesScratch.Get(4096)
//	                                   defer linesScratch.Put(scBuf)
//	                                   sc.Buffer(scBuf[:0:4096], bufio.MaxScanTokenSize)
//
// The size and the limit are the scanner's own, so it reads just as far ahead.
func scanner(c *candidate) error {
	call, callee := c.call()
	if callee != "bufio.NewScanner" {
		return ErrNone
	}
	b, _, err := c.bindHandle(call)
	if err != nil {
		return err
	}
	decl := c.declaration().Node()
	pool, storage := c.declarePool("SlicePool[byte]", "Scratch", b), c.fresh(decl, b.name()+"Buf")
	c.addAfter(b.statement, "%s := %s.Get(4096)\ndefer %[2]s.Put(%[1]s)\n%[3]s.Buffer(%[1]s[:0:4096], %[4]s.MaxScanTokenSize)",
		storage, pool, b.name(), c.Qualify("bufio", "bufio", call))
	return nil
}
