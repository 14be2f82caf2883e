module github.com/repool/repool

go 1.25.0
