//go:build !repoolcheck

package resource

// history records nothing without the repoolcheck tag.
type history struct{}

func newHistory() history { return history{} }

func (history) end(string) {}

func (history) String() string { return "; build with -tags repoolcheck to see where" }
