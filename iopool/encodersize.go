//go:build go1.27

package iopool

// encoderKiB is what an encoder holds, for each level from HuffmanOnly up.
var encoderKiB = [...]int{326, 1050, 338, 794, 1178, 1178, 922, 1050, 1050, 986, 986, 1116}
