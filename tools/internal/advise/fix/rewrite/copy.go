package rewrite

// copying gives io.Copy a pooled buffer.
//
//	io.Copy(dst, src)    =>    iopool.Copy(dst, src)
//
// It needs no proof: only Read and Write see the buffer, and they must not keep it.
func copying(c *candidate) error {
	call, callee := c.call()
	if callee != "io.Copy" {
		return ErrNone
	}
	c.ReplaceNode(call.Fun, c.iopool()+".Copy")
	return nil
}
