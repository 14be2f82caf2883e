module github.com/repool/repool/bench

go 1.26.0

require github.com/repool/repool v0.0.0

require (
	github.com/bytedance/gopkg v0.1.4 // indirect
	github.com/valyala/bytebufferpool v1.0.0 // indirect
)

replace github.com/repool/repool => ../
