package lib

import "strconv"

type Writer struct {
	Options int
	mode    int
	out     []byte
}

func (w *Writer) Restart() { w.out = w.out[:0] }

// Spell is too long to travel to the packages that call it.
func (w *Writer) Spell(n int) ([]byte, error) {
	if w.Options&(1<<0) != 0 {
		w.mode = 0
		w.out = strconv.AppendInt(w.out, int64(n), 2)
	}
	if w.Options&(1<<1) != 0 {
		w.mode = 1
		w.out = strconv.AppendInt(w.out, int64(n), 3)
	}
	if w.Options&(1<<2) != 0 {
		w.mode = 2
		w.out = strconv.AppendInt(w.out, int64(n), 4)
	}
	if w.Options&(1<<3) != 0 {
		w.mode = 3
		w.out = strconv.AppendInt(w.out, int64(n), 5)
	}
	if w.Options&(1<<4) != 0 {
		w.mode = 4
		w.out = strconv.AppendInt(w.out, int64(n), 6)
	}
	if w.Options&(1<<5) != 0 {
		w.mode = 5
		w.out = strconv.AppendInt(w.out, int64(n), 7)
	}
	if w.Options&(1<<6) != 0 {
		w.mode = 6
		w.out = strconv.AppendInt(w.out, int64(n), 8)
	}
	if w.Options&(1<<7) != 0 {
		w.mode = 7
		w.out = strconv.AppendInt(w.out, int64(n), 9)
	}
	if w.Options&(1<<8) != 0 {
		w.mode = 8
		w.out = strconv.AppendInt(w.out, int64(n), 10)
	}
	if w.Options&(1<<9) != 0 {
		w.mode = 9
		w.out = strconv.AppendInt(w.out, int64(n), 11)
	}
	if w.Options&(1<<10) != 0 {
		w.mode = 10
		w.out = strconv.AppendInt(w.out, int64(n), 12)
	}
	if w.Options&(1<<11) != 0 {
		w.mode = 11
		w.out = strconv.AppendInt(w.out, int64(n), 13)
	}
	if w.Options&(1<<12) != 0 {
		w.mode = 12
		w.out = strconv.AppendInt(w.out, int64(n), 14)
	}
	if w.Options&(1<<13) != 0 {
		w.mode = 13
		w.out = strconv.AppendInt(w.out, int64(n), 15)
	}
	return w.out, nil
}

// Copy returns storage of its own.
func (w *Writer) Copy(n int) []byte {
	out, _ := w.Spell(n)
	return append([]byte(nil), out...)
}

// Pad is as long, and builds its result in its argument.
func Pad(b []byte, n int) []byte {
	if n%2 == 0 {
		b = append(b, 'a', byte(n), '.')
	}
	if n%3 == 0 {
		b = append(b, 'b', byte(n), '.')
	}
	if n%4 == 0 {
		b = append(b, 'c', byte(n), '.')
	}
	if n%5 == 0 {
		b = append(b, 'd', byte(n), '.')
	}
	if n%6 == 0 {
		b = append(b, 'e', byte(n), '.')
	}
	if n%7 == 0 {
		b = append(b, 'f', byte(n), '.')
	}
	if n%8 == 0 {
		b = append(b, 'g', byte(n), '.')
	}
	if n%9 == 0 {
		b = append(b, 'h', byte(n), '.')
	}
	if n%10 == 0 {
		b = append(b, 'i', byte(n), '.')
	}
	if n%11 == 0 {
		b = append(b, 'j', byte(n), '.')
	}
	if n%12 == 0 {
		b = append(b, 'k', byte(n), '.')
	}
	if n%13 == 0 {
		b = append(b, 'l', byte(n), '.')
	}
	return b
}

// Reset leaves Options, which are this type's own affair.
func (w *Writer) Reset() { w.mode = 0 }
