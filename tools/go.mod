module github.com/repool/repool/tools

go 1.26.0
