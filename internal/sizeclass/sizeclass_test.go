package sizeclass

import "testing"

func TestClasses(t *testing.T) {
	lengths := []int{1, 2, 3}
	for shift := 0; 4<<shift < Max; shift++ {
		lengths = append(lengths, 4<<shift, 5<<shift, 6<<shift, 7<<shift)
	}
	below, belowClass := 0, 0
	for _, n := range append(lengths, Max) {
		class := Up(n)
		if class <= belowClass || Len(class) != n || Down(n) != class || Up(below+1) != class || n > 1 && Down(n-1) != belowClass {
			t.Errorf("class %d: lengths %d to %d are sorted wrongly", class, below+1, n)
		}
		below, belowClass = n, class
	}
	if belowClass != Count-1 {
		t.Errorf("the last class is %d, want %d", belowClass, Count-1)
	}
}
