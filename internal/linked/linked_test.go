package linked

import (
	"math/rand/v2"
	"slices"
	"testing"
)

type element struct{ link Link[element] }

func TestAgainstASlice(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var elements [6]element
	var list List[element]
	var model []*element
	for step := range 5000 {
		e := &elements[r.IntN(len(elements))]
		e.link.Remove()
		model = slices.DeleteFunc(model, func(other *element) bool { return other == e })
		if at := r.IntN(2*len(model) + 2); at < len(model) {
			list.Insert(e, &e.link, &model[at].link)
			model = slices.Insert(model, at, e)
		} else if at == len(model) {
			list.PushBack(e, &e.link)
			model = append(model, e)
		}

		var got []*element
		var last *element
		for e := list.Front(); e != nil && len(got) <= len(model); e = e.link.Next() {
			got, last = append(got, e), e
		}
		if !slices.Equal(got, model) || list.Len() != len(model) || list.Back() != last {
			t.Fatalf("step %d: got %p with length %d, want %p", step, got, list.Len(), model)
		}
		if (e.link.List() == &list) != slices.Contains(model, e) {
			t.Fatalf("step %d: the link is wrong about its list", step)
		}
	}
}
