// Package sizeclass sorts lengths into classes, four to a doubling:
// 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16, 20, 24 and so on.
package sizeclass

import "math/bits"

const (
	maxShift = 30 + (bits.UintSize-32)/32*10 // 30 or 40

	// Max is the largest length that has a class.
	Max = 1 << maxShift
	// Count is the number of classes. Class 0 has length 0.
	Count = 4*(maxShift-1) + 1
)

// Down returns the largest class whose length is at most n, for 0 ≤ n ≤ Max.
func Down(n int) int {
	// A length is three significant bits and a shift, like a tiny float.
	shift := uint(bits.Len(uint(n)|4)-3) & 63
	return int(4*shift + uint(n)>>shift)
}

// Up returns the smallest class whose length is at least n, for 1 ≤ n ≤ Max.
func Up(n int) int { return Down(n-1) + 1 }

// Len returns the length of a class.
func Len(class int) int {
	if class < 4 {
		return class
	}
	return (4 + class%4) << (class/4 - 1)
}
