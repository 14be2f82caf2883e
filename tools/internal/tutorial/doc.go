// Package tutorial has only a test, which runs the commands of docs/tutorial.md.
package tutorial
