package arena

// Strings are cut from blocks that are never used again, and that the collector frees
// when their last string has gone.
const (
	firstTextBlock = 128
	maxTextBlock   = 4 << 10
	maxSharedText  = maxTextBlock / 8 // a longer string gets an allocation to itself
)

// String returns a copy of b that stays valid for ever, also after Reset and Put:
// strings end up in maps, errors and logs. Short ones share an allocation, so one that
// is kept keeps up to 4 KiB alive.
func (a *Arena) String(b []byte) string {
	if a.mustBeInUse(); a == nil || len(b) <= 1 || len(b) > maxSharedText {
		return string(b)
	}
	if len(b) > cap(a.text)-len(a.text) {
		a.text = make([]byte, 0, min(max(firstTextBlock, 4*cap(a.text), 2*len(b)), maxTextBlock))
	}
	start := len(a.text)
	a.text = a.text[:start+len(b)]
	copy(a.text[start:], b)
	return stringOf(a.text[start:])
}
