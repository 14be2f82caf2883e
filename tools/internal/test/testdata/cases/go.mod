module example.com/cases

go 1.25.0

require example.com/dep v0.0.0

replace example.com/dep => ./dep
