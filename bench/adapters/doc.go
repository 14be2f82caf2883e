// Package adapters tests iopool's adapters inside the libraries that they are
// for, over loopback. Run it with -race and with -tags repoolcheck too.
package adapters
