package given

type context struct{ items []int }

const itemSize = 8
