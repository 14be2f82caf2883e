package registry

// NoLimit stands for the limit of a pool that has none. It cannot be 0, which is
// what a pool that has gone adds to a sum.
const NoLimit = -1

// addLimits returns the limit of two pools together. They have none if either has
// none, or if the sum is too large to count.
func addLimits(a, b int) int {
	if a < 0 || b < 0 || a+b < 0 {
		return NoLimit
	}
	return a + b
}
