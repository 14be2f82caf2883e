//go:build !go1.27

package iopool

// encoderKiB is what an encoder holds, for each level from HuffmanOnly up.
var encoderKiB = [...]int{716, 794, 716, 1178, 794, 794, 794, 794, 794, 794, 794, 794}
