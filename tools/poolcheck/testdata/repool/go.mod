module github.com/repool/repool

go 1.26.0
