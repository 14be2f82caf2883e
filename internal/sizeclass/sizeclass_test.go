package sizeclass

import "testing"

func TestClasses(t *testing.T) {
	if Len(Count-1) != Max {
		t.Fatalf("the last class has length %d, want %d", Len(Count-1), Max)
	}
	for class := 1; class < Count; class++ {
		n, below := Len(class), Len(class-1)
		if n <= below || n > 8 && n-below > below/4 {
			t.Errorf("class %d has length %d after %d", class, n, below)
		}
		if Down(n) != class || Down(n-1) != class-1 || Up(n) != class || Up(below+1) != class {
			t.Errorf("class %d: lengths %d to %d are sorted wrongly", class, below+1, n)
		}
	}
}
