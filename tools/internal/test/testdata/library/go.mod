module example.com/library

go 1.25.0

require github.com/repool/repool v0.0.0

replace github.com/repool/repool => ../../../../..
