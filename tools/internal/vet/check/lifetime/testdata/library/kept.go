package library

import (
	"image"
	"sync"
)

var canvases = sync.Pool{New: func() any { return image.NewRGBA(image.Rect(0, 0, 64, 64)) }}

func Cropped(crop image.Rectangle) image.Image {
	c := canvases.Get().(*image.RGBA)
	defer canvases.Put(c)
	return c.SubImage(crop) // want escape
}

type Parser interface{ Parse(text string) }

type Decoder struct {
	parser Parser // calls back, to add to fields
	fields *[]string
}

var fieldLists = sync.Pool{New: func() any { return new([]string) }}

func (d *Decoder) LentForACall(text string) int {
	fields := fieldLists.Get().(*[]string)
	defer fieldLists.Put(fields)
	*fields = nil
	d.fields = fields
	d.parser.Parse(text)
	return len(*fields)
}

func (d *Decoder) KeptAfterTheCall(text string) {
	fields := fieldLists.Get().(*[]string)
	defer fieldLists.Put(fields)
	*fields = nil
	d.parser.Parse(text)
	d.fields = fields // want escape
}
