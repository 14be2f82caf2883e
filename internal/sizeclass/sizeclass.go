// Package sizeclass sorts lengths into classes, four to a doubling:
// 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24 and so on.
//
// A class is a length as a float, cut to its exponent and two bits of fraction.
// The processor works that out faster than it counts bits and shifts. So the
// classes for 1¼, 1½, 1¾, 2½ and 3½ have no lengths, and neither has class 0.
package sizeclass

import (
	"math"
	"math/bits"
)

const (
	maxShift = 30 + (bits.UintSize-32)/32*10 // 30 or 40

	// Max is the largest length that has a class.
	Max = 1 << maxShift
	// Count is the number of classes.
	Count = 4*maxShift + 2

	cut    = 52 - 2      // the bits of a float64's fraction that do not count
	offset = 1023<<2 - 1 // makes length 1 class 1
)

// Down returns the largest class whose length is at most n, for 1 ≤ n ≤ Max.
func Down(n int) int { return int(math.Float64bits(float64(n))>>cut) - offset }

// Up returns the smallest class whose length is at least n, for 1 ≤ n ≤ Max.
func Up(n int) int { return int((math.Float64bits(float64(n))-1)>>cut) + 1 - offset }

// Len returns the length of a class that Up or Down returned.
func Len(class int) int { return int(math.Float64frombits(uint64(class+offset) << cut)) }
