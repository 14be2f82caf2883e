module cases

go 1.26.0

require github.com/repool/repool v0.0.0

replace github.com/repool/repool => ./repool
