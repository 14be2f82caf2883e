package iopool

// ForgetBlocks makes it as if no input had been seen for a long time.
func ForgetBlocks() {
	blocks.Clear()
	readDemand, bufferDemand, stringDemand = demand{}, demand{}, demand{}
}
